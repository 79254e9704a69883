-- The rows of the page's tables.

-- name: sites
-- The first rows by each of three measures, so that sorting by any of them starts truly.
WITH chosen AS (
    SELECT * FROM (SELECT id FROM site ORDER BY live_bytes DESC LIMIT ?1)
    UNION SELECT * FROM (SELECT id FROM site ORDER BY peak_bytes DESC LIMIT ?1)
    UNION SELECT * FROM (SELECT id FROM site ORDER BY total_count DESC LIMIT ?1))
SELECT stack, process, nullif(coalesce(pool, space), 'heap'), tag, live_bytes, live_count,
       peak_bytes, total_bytes, total_count, short_lived, (SELECT count(*) FROM site)
FROM site WHERE id IN chosen
ORDER BY live_bytes DESC, peak_bytes DESC, id;

-- name: types
SELECT coalesce(type, '(never created)'),
       sum(live_count * (counts = 'objects')), sum(live_bytes), nullif(sum(live_gpu_bytes), 0),
       sum(live_count * (counts <> 'objects')), sum(total_count * (counts = 'objects'))
FROM object_site GROUP BY type ORDER BY sum(live_bytes + live_gpu_bytes) DESC, 2 DESC, 6 DESC;

-- name: objects
SELECT created_stack, process, type, key, state, bytes, nullif(gpu_bytes, 0), reference_count,
       created_frame
FROM objects WHERE alive ORDER BY bytes + gpu_bytes DESC, id LIMIT ?;

-- name: object_count
SELECT count(*) FROM object WHERE ended_epoch IS NULL AND origin <> 2;

-- name: keys
SELECT process, type, key, bytes, nullif(gpu_bytes, 0), loads, reloads, reuses, live_copies,
       count(*) OVER ()
FROM asset ORDER BY bytes + gpu_bytes DESC, id LIMIT ?;
