-- name: insert_pattern
INSERT OR IGNORE INTO probe_pattern (role, pattern) VALUES (?, ?)
