-- Copies of one asset made together, by a stack that seldom does so.
-- name: clones
SELECT number, stack, type, key, count, bytes FROM (
    SELECT *, count(*) OVER (PARTITION BY stack) AS frames FROM object_frame_source
    WHERE process = ?1 AND action = 'create' AND key IS NOT NULL AND count * 2 >= ?2)
WHERE count >= ?2 AND frames <= ?3 ORDER BY count DESC LIMIT ?4;
