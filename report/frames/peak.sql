-- name: heap
SELECT peak_heap_bytes, peak_frame FROM process WHERE id = ?;

-- name: heap_sites
SELECT bytes_at_peak, stack, tag, count(*) OVER () FROM site
WHERE process = ? AND space = 'heap' AND bytes_at_peak > 0 ORDER BY bytes_at_peak DESC, id LIMIT ?;

-- name: objects
SELECT max(peak_bytes), number FROM object_frame WHERE process = ? HAVING max(peak_bytes) > 0;

-- name: pools
SELECT name, instances, peak_count, peak_bytes, peak_frame, rises, live_count, total_count, resets
FROM pool WHERE process = ? ORDER BY peak_bytes DESC, id;
