-- The rows that made-up stacks and tallies need.

-- name: add_modules()
INSERT INTO module (id, path) VALUES (1, '/game'), (2, '/lib/libg.so');

-- name: add_address(id, module)
INSERT INTO address (id, module, offset) VALUES (:id, :module, :id);

-- name: add_symbol(...)
INSERT INTO symbol (address, depth, function::text, file::text, line::id) VALUES (...);

-- name: add_stack(...)
INSERT INTO stack (id, addresses::text) VALUES (...);

-- name: add_balance(tally::text)
INSERT INTO balance (process, type, tally, count) VALUES (1, 'Thing', :tally, 1);
