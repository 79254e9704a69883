-- name: is_past_limit
SELECT 1 FROM object_history_limit WHERE process = ? AND epoch <= ?;
