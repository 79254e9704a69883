-- name: insert_run
INSERT INTO run (id, version, command, directory, started, caller_only, object_sample,
                 heap_sample_bytes, no_teardown, scans)
VALUES (1, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'), ?, ?, ?, ?, ?);

-- name: update_run
UPDATE run SET pid = ?, duration_ns = ?, events = ?, finished = ?;

-- name: insert_remark
INSERT INTO remark (process, is_gap, message) VALUES (?, ?, ?);

-- name: index_sites
CREATE INDEX site_by_process ON site (process);

-- name: index_object_sites
CREATE INDEX object_site_by_process ON object_site (process);

-- name: index_snapshots
CREATE INDEX snapshot_by_process ON snapshot (process);
