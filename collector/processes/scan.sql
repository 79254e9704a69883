-- name: scan(...)
INSERT INTO scan (id, process, at_exit, mark::text, doubt::text, failure::text, duration_ns)
VALUES (...);

-- name: forget_holders(scan)
DELETE FROM scan_holder WHERE scan = :scan;

-- name: note_signal(signal, stack::id, process)
UPDATE process SET last_signal = :signal, last_signal_stack = :stack WHERE id = :process;
