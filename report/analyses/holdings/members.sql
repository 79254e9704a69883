-- name: pointers()
SELECT holder, object FROM object_pointer ORDER BY holder;
