-- name: insert_module(...)
INSERT INTO module (id, path::text, build_id::text) VALUES (...);

-- name: insert_address(...)
INSERT INTO address (id, module::id, offset) VALUES (...);

-- name: insert_symbol(...)
INSERT INTO symbol (address, depth, function::text, file::text, line::id) VALUES (...);

-- name: insert_branch(...)
INSERT INTO branch (address, callee::text) VALUES (...);

-- name: insert_tail_call(...)
INSERT INTO tail_call (address, jump, allocates) VALUES (...);
