-- The snapshots since the last look, and their sites.

-- name: snapshots
SELECT s.id, s.process, s.time_ns, s.frame,
       CASE WHEN s.kind = 'cycle' THEN s.process || ' ' || coalesce(s.name, '') END,
       s.kind = 'end' AND EXISTS (SELECT 1 FROM process p WHERE p.id <> s.process
                                  AND (p.ended_ns IS NULL OR p.ended_ns > s.time_ns))
FROM snapshot s WHERE s.id > ? ORDER BY s.id;

-- name: changes
SELECT site, live_count, live_bytes FROM site_change WHERE snapshot = ?1
UNION ALL
SELECT -site, live_count, live_bytes + live_gpu_bytes FROM object_site_change WHERE snapshot = ?1;

-- name: site
-- The collector names addresses in the background, so a new stack may have to wait for some.
-- With ?2 it waits anyway.
SELECT space, stack, pool, iif(?2, 1, EXISTS (SELECT 1 FROM stack, json_each(addresses)
                                              WHERE stack.id = site.stack
                                              AND value NOT IN (SELECT id FROM address)))
FROM site WHERE id = ?1
UNION ALL
SELECT counts, stack, type, 0 FROM object_site WHERE id = -?1;
