-- name: insert_module
INSERT INTO module (id, path, build_id) VALUES (?, ?, ?);

-- name: insert_address
INSERT INTO address (id, module, offset) VALUES (?, ?, ?);

-- name: insert_symbol
INSERT INTO symbol (address, depth, function, file, line) VALUES (?, ?, ?, ?, ?);
