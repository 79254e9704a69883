-- name: block_sources(process, number, space::space)
SELECT s.stack, f.count, f.bytes, NULL AS type::text, NULL AS key::text, s.tag::text, s.pool::text,
       s.total_count, s.total_bytes
FROM frame_source f JOIN site s ON s.id = f.site
WHERE f.process = :process AND f.number = :number AND s.space = :space;

-- name: object_sources(process, number, action::frame_action) like block_sources
SELECT stack, count, bytes, coalesce(type, 'object') AS type, key
FROM object_frame_source WHERE process = :process AND number = :number AND action = :action;

-- The busiest callers are enough to show which functions are shared helpers.
-- name: block_stacks(process, space::space)
SELECT stack FROM site WHERE process = :process AND space = :space ORDER BY total_count DESC
LIMIT 2000;

-- name: object_stacks(process, action::frame_action) like block_stacks
SELECT CASE :action WHEN FRAME_CREATE THEN stack ELSE end_stack END AS stack FROM object_site
WHERE process = :process AND counts = COUNTS_OBJECTS ORDER BY total_count DESC LIMIT 2000;
