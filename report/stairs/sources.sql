-- name: sources
-- In all of these, the sites of objects and references have negative ids.
SELECT id, space, stack, free_stack, NULL, pool, tag, total_count, live_count,
       peak_bytes, peak_bytes = total_bytes, total_bytes
FROM site WHERE process = ?1
UNION ALL
SELECT -id, iif(counts = 'objects', 'objects', 'references'), stack, end_stack, type, NULL, tag,
       total_count, live_count, peak_bytes, peak_count = total_count, 0
FROM object_site WHERE process = ?1;

-- name: closings
SELECT id, epoch FROM snapshot WHERE process = ? AND id <= ? AND kind <> 'tick' ORDER BY id;

-- name: cohorts
SELECT site, born_epoch, live_count, live_bytes, 0 FROM cohort_change WHERE snapshot = ?1
UNION ALL
SELECT -site, born_epoch, live_count, live_bytes, live_gpu_bytes
FROM object_cohort_change WHERE snapshot = ?1;

-- name: window_cohorts
SELECT iif(is_object_site, -site, site), born, count, bytes, gpu_bytes, ended
FROM window_cohort WHERE process = ?;
