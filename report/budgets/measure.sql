-- The figures that the collector keeps for groups, frames and assets.

-- name: groups
SELECT process, space, name,
       CASE ?2 WHEN 'peak_bytes' THEN peak_bytes WHEN 'peak_count' THEN peak_count
           ELSE most_in_frame END
FROM memory_group WHERE kind = ?1 ORDER BY process, space;

-- name: heap_per_frame
SELECT process, max(most_allocations) FROM frame WHERE number > 0 AND NOT loading GROUP BY process;

-- name: reloads
SELECT a.process, a.reloads, a.reload_stack, a.type, a.key, min(s.tag)
FROM asset a LEFT JOIN object_site s
    ON s.process = a.process AND s.stack = a.reload_stack AND s.counts = 'objects'
GROUP BY a.id ORDER BY a.process;
