-- name: insert_module(...)
INSERT INTO module (id, path::text, build_id::text, real_path::text, is_managed) VALUES (...);

-- name: note_debug_problem(problem::text, id)
UPDATE module SET debug_problem = :problem WHERE id = :id;

-- name: insert_address(...)
INSERT INTO address (id, module::id, offset, aliases::text) VALUES (...);

-- name: insert_symbol(...)
INSERT INTO symbol (address, depth, function::text, file::text, line::id, linkage_name::text)
VALUES (...);

-- name: insert_branch(...)
INSERT INTO branch (address, callee::text) VALUES (...);

-- name: insert_tail_call(...)
INSERT INTO tail_call (address, jump, allocates) VALUES (...);
