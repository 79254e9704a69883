-- name: put_balance
INSERT OR REPLACE INTO balance VALUES (?, ?, ?, ?, ?);
