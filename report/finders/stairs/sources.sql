-- name: sources(process)
-- In all of these, the sites of objects and references have negative ids.
SELECT id, space::space, stack, free_stack AS end_stack, NULL AS type::text, pool::text, tag::text,
       total_count, live_count, peak_bytes, peak_bytes = total_bytes AS had_all_at_once, total_bytes,
       ifnull(lost.count, 0) AS lost_count
FROM site LEFT JOIN lost_by_site lost ON lost.site = site.id WHERE process = :process
UNION ALL
SELECT -id, iif(counts = COUNTS_OBJECTS, SPACE_OBJECTS, SPACE_REFERENCES), stack, end_stack, type,
       NULL, tag, total_count, live_count, peak_bytes, peak_count = total_count, 0, 0
FROM object_site WHERE process = :process;

-- name: closings(process, last)
SELECT id, epoch FROM snapshot WHERE process = :process AND id <= :last AND kind <> SNAPSHOT_TICK
ORDER BY id;

-- name: cohorts(snapshot)
SELECT site, born_epoch AS born, live_count AS count, live_bytes AS bytes, 0 AS gpu_bytes
FROM cohort_change WHERE snapshot = :snapshot
UNION ALL
SELECT -site, born_epoch, live_count, live_bytes, live_gpu_bytes
FROM object_cohort_change WHERE snapshot = :snapshot;

-- name: window_cohorts(process)
SELECT iif(is_object_site, -site, site) AS site, born, count, bytes, gpu_bytes, ended
FROM window_cohort WHERE process = :process;
