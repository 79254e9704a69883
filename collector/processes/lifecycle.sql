-- name: add_process
INSERT INTO process (id, parent, pid, forked, executable, command, started_ns, ending)
VALUES (?, ?, ?, ?, ?, ?, ?, 'running');

-- name: update_process
UPDATE process SET damaged = ?, allocations = ?, live_heap_bytes = ?, peak_heap_count = ?,
                   peak_heap_bytes = ?, peak_frame = ?, peak_epoch = ? WHERE id = ?;

-- name: end_process
UPDATE process SET ended_ns = ?, ending = ?, status = nullif(?, -1) WHERE id = ?;

-- name: explain_ending
UPDATE process SET ending = ?, status = ? WHERE id = ? AND ending = 'unknown';

-- name: add_snapshot
INSERT INTO snapshot (id, process, kind, name, stack, epoch, frame, time_ns, heap_count, heap_bytes,
                      mapped_bytes, pool_bytes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
