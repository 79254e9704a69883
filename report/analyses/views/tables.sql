-- The rows of the page's tables.

-- name: sites(limit)
-- The first rows by each of three measures, so that sorting by any of them starts truly.
WITH chosen AS (
    SELECT * FROM (SELECT id FROM site ORDER BY live_bytes DESC LIMIT :limit)
    UNION SELECT * FROM (SELECT id FROM site ORDER BY peak_bytes DESC LIMIT :limit)
    UNION SELECT * FROM (SELECT id FROM site ORDER BY total_count DESC LIMIT :limit))
SELECT stack, process, nullif(coalesce(pool, space), SPACE_HEAP) AS place::text, tag::text,
       live_bytes, live_count, peak_bytes, total_bytes, total_count, short_lived,
       (SELECT count(*) FROM site) AS total
FROM site WHERE id IN chosen
ORDER BY space = SPACE_THREAD, live_bytes DESC, peak_bytes DESC, id;

-- name: types()
SELECT coalesce(type, '(never created)') AS type::text,
       sum(live_count * (counts = COUNTS_OBJECTS)) AS alive, sum(live_bytes) AS bytes,
       sum(live_gpu_bytes) AS gpu_bytes, sum(live_count * (counts <> COUNTS_OBJECTS)) AS held,
       sum(total_count * (counts = COUNTS_OBJECTS)) AS made
FROM object_site GROUP BY type
ORDER BY sum(live_bytes + live_gpu_bytes) DESC, alive DESC, made DESC;

-- name: objects(limit)
SELECT created_stack, process, type::text, key::text, state::text, bytes, gpu_bytes,
       reference_count, created_frame
FROM objects WHERE alive ORDER BY bytes + gpu_bytes DESC, id LIMIT :limit;

-- name: object_count()
SELECT count(*) AS total FROM object WHERE ended_epoch IS NULL AND origin <> ORIGIN_NAMED;

-- name: keys(limit)
SELECT process, type::text, key::text, bytes, gpu_bytes, loads, reloads, reuses, live_copies,
       count(*) OVER () AS total
FROM asset ORDER BY bytes + gpu_bytes DESC, id LIMIT :limit;
