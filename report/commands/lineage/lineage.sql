-- name: is_past_limit(process, epoch)
SELECT 1 AS found FROM object_history_limit WHERE process = :process AND epoch <= :epoch;
