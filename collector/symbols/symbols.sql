-- name: insert_module
INSERT INTO module (id, path, build_id) VALUES (?, ?, ?);

-- name: insert_address
INSERT INTO address (id, module, offset) VALUES (?, ?, ?);

-- name: insert_symbol
INSERT INTO symbol (address, depth, function, file, line) VALUES (?, ?, ?, ?, ?);

-- name: insert_branch
INSERT INTO branch (address, callee) VALUES (?, ?);

-- name: insert_tail_call
INSERT INTO tail_call (address, jump, allocates) VALUES (?, ?, ?);
