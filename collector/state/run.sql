-- name: insert_run(version::text, command::text, directory::text, caller_only, object_sample::real,
--                  heap_sample_bytes, no_teardown, scans)
INSERT INTO run (id, version, command, directory, started, caller_only, object_sample,
                 heap_sample_bytes, no_teardown, scans)
VALUES (1, :version, :command, :directory, strftime('%Y-%m-%dT%H:%M:%SZ'), :caller_only,
        :object_sample, :heap_sample_bytes, :no_teardown, :scans);

-- name: update_run(pid, duration_ns, events, finished)
UPDATE run SET pid = :pid, duration_ns = :duration_ns, events = :events, finished = :finished;

-- name: insert_remark(...)
INSERT INTO remark (process::id, is_gap, message::text) VALUES (...);

-- name: index_sites()
CREATE INDEX site_by_process ON site (process);

-- name: index_object_sites()
CREATE INDEX object_site_by_process ON object_site (process);

-- name: index_snapshots()
CREATE INDEX snapshot_by_process ON snapshot (process);
