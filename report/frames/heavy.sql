-- name: block_sources
SELECT s.stack, f.count, f.bytes, NULL, NULL, s.tag, s.pool, s.total_count, s.total_bytes
FROM frame_source f JOIN site s ON s.id = f.site
WHERE f.process = ? AND f.number = ? AND s.space = ?;

-- name: object_sources
SELECT stack, count, bytes, coalesce(type, 'object'), key, NULL, NULL, NULL, NULL
FROM object_frame_source WHERE process = ? AND number = ? AND action = ?;

-- The busiest callers are enough to show which functions are shared helpers.
-- name: block_stacks
SELECT stack FROM site WHERE process = ? AND space = ? ORDER BY total_count DESC LIMIT 2000;

-- name: object_stacks
SELECT CASE ?2 WHEN 'create' THEN stack ELSE end_stack END FROM object_site
WHERE process = ?1 AND counts = 'objects' ORDER BY total_count DESC LIMIT 2000;
