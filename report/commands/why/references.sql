-- name: types()
SELECT type::text FROM object_site WHERE type IS NOT NULL GROUP BY type ORDER BY sum(live_count) DESC;

-- name: largest_type()
SELECT type::text FROM object_site WHERE counts = COUNTS_OBJECTS AND live_count > 0 AND type IS NOT NULL
GROUP BY type ORDER BY total(live_bytes) + total(live_gpu_bytes) DESC, type LIMIT 1;
