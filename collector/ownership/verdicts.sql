-- name: insert_survivor(...)
INSERT OR IGNORE INTO probed_survivor (process, type::text, stack) VALUES (...);

-- name: insert_pin(...)
INSERT OR IGNORE INTO probed_pin (process, type::text, pinned::text) VALUES (...);
