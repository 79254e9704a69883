-- The figures that the collector keeps for groups, frames and assets.

-- name: groups(kind::group_kind, figure::text)
SELECT process, space::space, name::text,
       CASE :figure WHEN 'peak_bytes' THEN peak_bytes WHEN 'peak_count' THEN peak_count
           ELSE most_in_frame END AS value
FROM memory_group WHERE kind = :kind ORDER BY process, space;

-- name: heap_per_frame()
SELECT process, max(most_allocations) AS most FROM frame WHERE number > 0 AND NOT loading
GROUP BY process;

-- name: reloads()
SELECT a.process, a.reloads, a.reload_stack, a.type::text, a.key::text, min(s.tag) AS tag::text
FROM asset a LEFT JOIN object_site s
    ON s.process = a.process AND s.stack = a.reload_stack AND s.counts = COUNTS_OBJECTS
GROUP BY a.id ORDER BY a.process;
