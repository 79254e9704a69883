-- Sites, and their changes from snapshot to snapshot.

-- name: sites
-- ?1 is whether bytes are wanted, or else counts. Objects' sites are told apart by negative ids.
SELECT id, process, space, stack, NULL, tag, pool,
       iif(?1, live_bytes, live_count),
       iif(?1, peak_bytes, 1), iif(?1, peak_bytes, total_count), iif(?1, bytes_at_peak, 0)
FROM site
UNION ALL
SELECT -id, process, 'objects', stack, type, tag, NULL,
       iif(?1, live_bytes + live_gpu_bytes, live_count),
       iif(?1, peak_bytes, peak_count), iif(?1, peak_bytes, peak_count), 0
FROM object_site WHERE counts = 'objects';

-- name: snapshots
SELECT id, process, iif(kind = 'cycle', coalesce(name, ''), NULL), id IN thinned_snapshot
FROM snapshot ORDER BY id;

-- name: changes
SELECT site, iif(?1, live_bytes, live_count) FROM site_change WHERE snapshot = ?2
UNION ALL
SELECT -site, iif(?1, live_bytes + live_gpu_bytes, live_count)
FROM object_site_change WHERE snapshot = ?2;
