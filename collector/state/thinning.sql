-- name: count_rows(rows_per_tick)
SELECT (SELECT count(*) FROM site_change) + (SELECT count(*) FROM cohort_change)
     + (SELECT count(*) FROM object_site_change) + (SELECT count(*) FROM object_cohort_change)
     + (SELECT count(*) FROM snapshot WHERE kind = SNAPSHOT_TICK) * :rows_per_tick AS total;

-- name: changed_rows()
SELECT total_changes() AS total;

-- name: spare(recent, older)
-- Of each kind and name, the :recent last stay whole, and at most :older more before them: marks
-- at a stride that doubles, and of ticks the highest in each stretch of time, which doubles too.
WITH RECURSIVE powers(n) AS (
    VALUES (1) UNION ALL SELECT n * 2 FROM powers WHERE n < 1 << 60
), numbered AS MATERIALIZED (
    SELECT id, process, kind, name, time_ns,
           heap_bytes + coalesce(resident_heap + resident_free + resident_mappings + resident_stacks +
                                 resident_files + resident_rest, mapped_bytes) AS bytes,
           row_number() OVER (PARTITION BY process, kind, name ORDER BY id) AS number
    FROM snapshot
), series AS MATERIALIZED (
    SELECT process, kind, name, total,
           (SELECT min(n) FROM powers WHERE n * :older >= extent) AS stride
    FROM (SELECT process, kind, name, count(*) AS total,
                 iif(kind = SNAPSHOT_TICK, max(time_ns) - min(time_ns), count(*)) AS extent
          FROM snapshot GROUP BY process, kind, name HAVING count(*) > :recent)
), old AS (
    SELECT id, process, kind, number, stride, row_number() OVER (
        PARTITION BY process, kind, time_ns / stride ORDER BY bytes DESC, id) AS height
    FROM series JOIN numbered USING (process, kind)
    WHERE series.name IS numbered.name AND number > 1 AND number <= total - :recent
)
SELECT id FROM old
WHERE iif(kind = SNAPSHOT_TICK, height > 1, number % stride <> 0) AND id NOT IN thinned_snapshot;

-- name: whole()
SELECT id, process, kind = SNAPSHOT_TICK AS is_tick, epoch FROM snapshot
WHERE id NOT IN thinned_snapshot ORDER BY process, id;

-- name: move_sites(snapshot, later)
INSERT OR IGNORE INTO site_change (snapshot, site, live_count, live_bytes)
SELECT :later, site, live_count, live_bytes FROM site_change WHERE snapshot = :snapshot;

-- name: move_object_sites(snapshot, later)
INSERT OR IGNORE INTO object_site_change (snapshot, site, live_count, live_bytes, live_gpu_bytes)
SELECT :later, site, live_count, live_bytes, live_gpu_bytes FROM object_site_change
WHERE snapshot = :snapshot;

-- name: move_cohorts(snapshot, later)
INSERT OR IGNORE INTO cohort_change (snapshot, site, born_epoch, live_count, live_bytes)
SELECT :later, site, born_epoch, live_count, live_bytes FROM cohort_change
WHERE snapshot = :snapshot;

-- name: move_object_cohorts(snapshot, later)
INSERT OR IGNORE INTO object_cohort_change
    (snapshot, site, born_epoch, live_count, live_bytes, live_gpu_bytes)
SELECT :later, site, born_epoch, live_count, live_bytes, live_gpu_bytes
FROM object_cohort_change WHERE snapshot = :snapshot;

-- name: drop_sites(snapshot)
DELETE FROM site_change WHERE snapshot = :snapshot;

-- name: drop_object_sites(snapshot)
DELETE FROM object_site_change WHERE snapshot = :snapshot;

-- name: drop_cohorts(snapshot)
DELETE FROM cohort_change WHERE snapshot = :snapshot;

-- name: drop_object_cohorts(snapshot)
DELETE FROM object_cohort_change WHERE snapshot = :snapshot;

-- name: drop_unseen_cohorts(snapshot, epoch)
DELETE FROM cohort_change WHERE snapshot = :snapshot AND born_epoch > :epoch AND live_count = 0;

-- name: drop_unseen_object_cohorts(snapshot, epoch)
DELETE FROM object_cohort_change
WHERE snapshot = :snapshot AND born_epoch > :epoch AND live_count = 0;

-- name: drop_tick(id)
DELETE FROM snapshot WHERE id = :id;

-- name: note_thinned(...)
INSERT INTO thinned_snapshot (id) VALUES (...);
