-- name: insert_run
INSERT INTO run (id, version, command, directory, started, caller_only, object_sample,
                 heap_sample_bytes, no_teardown)
VALUES (1, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?);

-- name: update_run
UPDATE run SET pid = ?, duration_ns = ?, events = ?, finished = ?;

-- name: insert_remark
INSERT INTO remark (process, is_gap, message) VALUES (?, ?, ?);
