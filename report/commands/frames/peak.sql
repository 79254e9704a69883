-- name: heap(process)
SELECT peak_heap_bytes, peak_frame FROM process WHERE id = :process;

-- name: heap_sites(process, limit)
SELECT bytes_at_peak, stack, tag::text, count(*) OVER () AS total FROM site
WHERE process = :process AND space = SPACE_HEAP AND bytes_at_peak > 0
ORDER BY bytes_at_peak DESC, id LIMIT :limit;

-- name: objects(process)
SELECT max(peak_bytes) AS peak_bytes, number FROM object_frame WHERE process = :process
HAVING max(peak_bytes) > 0;

-- name: pools(process)
SELECT name::text, instances, peak_count, peak_bytes, peak_frame, rises, live_count, total_count,
       resets
FROM pool WHERE process = :process ORDER BY peak_bytes DESC, id;
