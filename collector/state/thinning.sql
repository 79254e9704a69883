-- name: count_rows
SELECT (SELECT count(*) FROM site_change) + (SELECT count(*) FROM cohort_change)
     + (SELECT count(*) FROM object_site_change) + (SELECT count(*) FROM object_cohort_change)
     + (SELECT count(*) FROM snapshot WHERE kind = 'tick') * ?;

-- name: changed_rows
SELECT total_changes();

-- name: spare
-- ?1 snapshots of each kind and name stay whole at the end, and at most ?2 more before them: marks
-- at a stride that doubles, and of ticks the highest in each stretch of time, which doubles too.
WITH RECURSIVE powers(n) AS (
    VALUES (1) UNION ALL SELECT n * 2 FROM powers WHERE n < 1 << 60
), numbered AS MATERIALIZED (
    SELECT id, process, kind, name, time_ns, heap_bytes + mapped_bytes AS bytes,
           row_number() OVER (PARTITION BY process, kind, name ORDER BY id) AS number
    FROM snapshot
), series AS MATERIALIZED (
    SELECT process, kind, name, total, (SELECT min(n) FROM powers WHERE n * ?2 >= extent) AS stride
    FROM (SELECT process, kind, name, count(*) AS total,
                 iif(kind = 'tick', max(time_ns) - min(time_ns), count(*)) AS extent
          FROM snapshot GROUP BY process, kind, name HAVING count(*) > ?1)
), old AS (
    SELECT id, process, kind, number, stride, row_number() OVER (
        PARTITION BY process, kind, time_ns / stride ORDER BY bytes DESC, id) AS height
    FROM series JOIN numbered USING (process, kind)
    WHERE series.name IS numbered.name AND number > 1 AND number <= total - ?1
)
SELECT id FROM old
WHERE iif(kind = 'tick', height > 1, number % stride <> 0) AND id NOT IN thinned_snapshot;

-- name: whole
SELECT id, process, kind = 'tick', epoch FROM snapshot
WHERE id NOT IN thinned_snapshot ORDER BY process, id;

-- name: move_sites
INSERT OR IGNORE INTO site_change
SELECT ?2, site, live_count, live_bytes FROM site_change WHERE snapshot = ?1;

-- name: move_object_sites
INSERT OR IGNORE INTO object_site_change
SELECT ?2, site, live_count, live_bytes, live_gpu_bytes FROM object_site_change WHERE snapshot = ?1;

-- name: move_cohorts
INSERT OR IGNORE INTO cohort_change
SELECT ?2, site, born_epoch, live_count, live_bytes FROM cohort_change WHERE snapshot = ?1;

-- name: move_object_cohorts
INSERT OR IGNORE INTO object_cohort_change
SELECT ?2, site, born_epoch, live_count, live_bytes, live_gpu_bytes
FROM object_cohort_change WHERE snapshot = ?1;

-- name: drop_sites
DELETE FROM site_change WHERE snapshot = ?;

-- name: drop_object_sites
DELETE FROM object_site_change WHERE snapshot = ?;

-- name: drop_cohorts
DELETE FROM cohort_change WHERE snapshot = ?;

-- name: drop_object_cohorts
DELETE FROM object_cohort_change WHERE snapshot = ?;

-- name: drop_unseen_cohorts
DELETE FROM cohort_change WHERE snapshot = ? AND born_epoch > ? AND live_count = 0;

-- name: drop_unseen_object_cohorts
DELETE FROM object_cohort_change WHERE snapshot = ? AND born_epoch > ? AND live_count = 0;

-- name: drop_tick
DELETE FROM snapshot WHERE id = ?;

-- name: note_thinned
INSERT INTO thinned_snapshot VALUES (?);
