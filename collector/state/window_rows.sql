-- name: forget_windows(process)
DELETE FROM window_set WHERE process = :process;

-- name: forget_cuts(process)
DELETE FROM window_cut WHERE process = :process;

-- name: forget_cohorts(process)
DELETE FROM window_cohort WHERE process = :process;

-- name: put_windows(...)
INSERT INTO window_set (process, frames::text, left_out) VALUES (...);

-- name: add_cut(...)
INSERT INTO window_cut (process, clock::window_clock, ends::text, duration_ns::id, site::id,
                        is_object_site) VALUES (...);

-- name: add_cohort(...)
INSERT INTO window_cohort (process, site, is_object_site, born, ended, count, bytes, gpu_bytes)
VALUES (...);
