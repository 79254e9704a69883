-- name: add_past_reference(...)
INSERT INTO past_reference (object, held::text) VALUES (...);

-- name: add_object_history_limit(...)
INSERT INTO object_history_limit (process, epoch) VALUES (...);
