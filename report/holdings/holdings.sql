-- name: key
SELECT key FROM object WHERE id = ?;
