-- name: insert_survivor
INSERT OR IGNORE INTO probed_survivor (process, type, stack) VALUES (?, ?, ?)
