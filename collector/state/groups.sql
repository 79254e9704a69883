-- name: put_group
INSERT OR REPLACE INTO memory_group VALUES (?, ?, ?, ?, ?, ?, ?);
