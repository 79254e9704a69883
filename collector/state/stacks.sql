-- name: insert_stack(...)
INSERT INTO stack (id, addresses::text) VALUES (...);
