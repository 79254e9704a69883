-- name: insert_survivor
INSERT OR IGNORE INTO probed_survivor (process, type, stack) VALUES (?, ?, ?)

-- name: insert_pin
INSERT OR IGNORE INTO probed_pin (process, type, pinned) VALUES (?, ?, ?)
