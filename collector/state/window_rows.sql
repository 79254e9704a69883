-- name: forget_windows
DELETE FROM window_set WHERE process = ?;

-- name: forget_cohorts
DELETE FROM window_cohort WHERE process = ?;

-- name: put_windows
INSERT INTO window_set VALUES (?, ?, ?);

-- name: add_cohort
INSERT INTO window_cohort VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (process, site, is_object_site, born, ended) DO UPDATE
SET count = count + excluded.count, bytes = bytes + excluded.bytes,
    gpu_bytes = gpu_bytes + excluded.gpu_bytes;
