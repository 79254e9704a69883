-- name: key(id)
SELECT key::text FROM object WHERE id = :id;
