-- name: calls
SELECT action, stack, frame
FROM (SELECT * FROM object_calls WHERE object = ? ORDER BY position DESC LIMIT ?)
ORDER BY position;
