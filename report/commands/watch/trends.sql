-- The snapshots since the last look, and their sites.

-- name: snapshots(after)
SELECT s.id, s.process, s.time_ns, s.frame,
       CASE WHEN s.kind = SNAPSHOT_CYCLE
           THEN s.process || ' ' || coalesce(s.name, '') END AS cycle::text,
       s.kind = SNAPSHOT_END AND EXISTS (SELECT 1 FROM process p WHERE p.id <> s.process
                                  AND (p.ended_ns IS NULL OR p.ended_ns > s.time_ns)) AS is_outlived
FROM snapshot s WHERE s.id > :after ORDER BY s.id;

-- name: changes(snapshot)
SELECT site, live_count, live_bytes FROM site_change WHERE snapshot = :snapshot
UNION ALL
SELECT -site, live_count, live_bytes + live_gpu_bytes FROM object_site_change
WHERE snapshot = :snapshot;

-- name: site(id, must_wait)
-- The collector names addresses in the background, so a new stack may have to wait for some.
-- With :must_wait it waits anyway.
SELECT space::space, stack, pool AS name::text,
       iif(:must_wait, 1,
           EXISTS (SELECT 1 FROM stack, json_each(addresses) WHERE stack.id = site.stack
                   AND value NOT IN (SELECT id FROM address))) AS awaits_names
FROM site WHERE id = :id
UNION ALL
SELECT iif(counts = COUNTS_OBJECTS, SPACE_OBJECTS, SPACE_REFERENCES), stack, type, 0
FROM object_site WHERE id = -:id;
