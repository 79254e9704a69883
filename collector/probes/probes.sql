-- name: insert_pattern
INSERT OR IGNORE INTO probe_pattern (role, pattern) VALUES (?, ?)

-- name: insert_probe
INSERT OR IGNORE INTO probe (name) VALUES (?)
