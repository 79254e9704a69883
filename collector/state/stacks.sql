-- name: insert_stack
INSERT INTO stack (id, addresses) VALUES (?, ?);
