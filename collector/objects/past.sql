-- name: add_past_reference
INSERT INTO past_reference VALUES (?, ?);

-- name: add_object_history_limit
INSERT INTO object_history_limit VALUES (?, ?);
