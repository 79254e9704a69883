-- The snapshots and sites of one process.

-- name: moments
SELECT * FROM (
    SELECT id, time_ns, epoch, heap_bytes, kind = 'cycle',
           CASE kind WHEN 'tick' THEN NULL ELSE coalesce(name, kind) END,
           iif(count(*) OVER (PARTITION BY kind, name) > 1,
               row_number() OVER (PARTITION BY kind, name ORDER BY id), 0)
    FROM snapshot WHERE process = ?)
WHERE id NOT IN thinned_snapshot ORDER BY id;

-- name: sources
SELECT id, CASE space WHEN 'heap' THEN 0 WHEN 'mapping' THEN 1 ELSE 2 END, pool, tag, stack
FROM site WHERE process = ?1
UNION ALL
SELECT -id, CASE counts WHEN 'objects' THEN 3 ELSE 4 END, type, tag, stack
FROM object_site WHERE process = ?1;

-- name: changes
SELECT site, live_count, live_bytes FROM site_change WHERE snapshot = ?1
UNION ALL
SELECT -site, live_count, live_bytes + live_gpu_bytes FROM object_site_change WHERE snapshot = ?1;

-- name: start
SELECT started_ns, (SELECT count(*) FROM thinned_snapshot JOIN snapshot USING (id) WHERE process = ?1)
FROM process WHERE id = ?1;
