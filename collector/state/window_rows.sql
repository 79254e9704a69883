-- name: forget_windows(process)
DELETE FROM window_set WHERE process = :process;

-- name: forget_cohorts(process)
DELETE FROM window_cohort WHERE process = :process;

-- name: put_windows(...)
INSERT INTO window_set (process, frames::text, left_out) VALUES (...);

-- name: add_cohort(...)
INSERT INTO window_cohort (process, site, is_object_site, born, ended, count, bytes, gpu_bytes)
VALUES (...)
ON CONFLICT (process, site, is_object_site, born, ended) DO UPDATE
SET count = count + excluded.count, bytes = bytes + excluded.bytes,
    gpu_bytes = gpu_bytes + excluded.gpu_bytes;
