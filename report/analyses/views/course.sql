-- The snapshots and sites of one process.

-- name: moments(process)
SELECT id, time_ns, epoch, heap_bytes, is_end, is_cycle, label::text, number FROM (
    SELECT id, time_ns, epoch, heap_bytes,
           kind = SNAPSHOT_END AS is_end, kind = SNAPSHOT_CYCLE AS is_cycle,
           CASE kind WHEN SNAPSHOT_TICK THEN NULL ELSE coalesce(name, kind) END AS label,
           iif(count(*) OVER (PARTITION BY kind, name) > 1,
               row_number() OVER (PARTITION BY kind, name ORDER BY id), 0) AS number
    FROM snapshot WHERE process = :process)
WHERE id NOT IN thinned_snapshot ORDER BY id;

-- name: sources(process)
SELECT id, space::space, pool AS name::text, tag::text, stack
FROM site WHERE process = :process
UNION ALL
SELECT -id, iif(counts = COUNTS_OBJECTS, SPACE_OBJECTS, SPACE_REFERENCES), type, tag, stack
FROM object_site WHERE process = :process;

-- name: changes(snapshot)
SELECT site, live_count, live_bytes FROM site_change WHERE snapshot = :snapshot
UNION ALL
SELECT -site, live_count, live_bytes + live_gpu_bytes FROM object_site_change
WHERE snapshot = :snapshot;

-- name: start(process)
SELECT started_ns, (SELECT count(*) FROM thinned_snapshot JOIN snapshot USING (id)
                    WHERE process = :process) AS marks_thinned
FROM process WHERE id = :process;
