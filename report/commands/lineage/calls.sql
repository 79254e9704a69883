-- name: calls(object, limit)
SELECT action::text, stack, frame
FROM (SELECT * FROM object_calls WHERE object = :object ORDER BY position DESC LIMIT :limit)
ORDER BY position;
