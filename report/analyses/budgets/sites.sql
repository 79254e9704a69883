-- Sites, and their changes from snapshot to snapshot.

-- name: sites(wants_bytes)
-- The figures are bytes or else counts. Objects' sites are told apart by negative ids.
SELECT id, process, space::space, stack, NULL AS type::text, tag::text, pool::text,
       iif(:wants_bytes, live_bytes, live_count) AS live,
       iif(:wants_bytes, peak_bytes, 1) AS least_peak,
       iif(:wants_bytes, peak_bytes, total_count) AS most_peak,
       iif(:wants_bytes, bytes_at_peak, 0) AS at_heap_peak
FROM site
UNION ALL
SELECT -id, process, SPACE_OBJECTS, stack, type, tag, NULL,
       iif(:wants_bytes, live_bytes + live_gpu_bytes, live_count),
       iif(:wants_bytes, peak_bytes, peak_count), iif(:wants_bytes, peak_bytes, peak_count), 0
FROM object_site WHERE counts = COUNTS_OBJECTS;

-- name: snapshots()
SELECT id, process, iif(kind = SNAPSHOT_CYCLE, coalesce(name, ''), NULL) AS cycle::text,
       id IN thinned_snapshot AS is_thinned
FROM snapshot ORDER BY id;

-- name: changes(wants_bytes, snapshot)
SELECT site, iif(:wants_bytes, live_bytes, live_count) AS live FROM site_change
WHERE snapshot = :snapshot
UNION ALL
SELECT -site, iif(:wants_bytes, live_bytes + live_gpu_bytes, live_count)
FROM object_site_change WHERE snapshot = :snapshot;
