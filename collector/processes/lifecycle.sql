-- name: add_process(...)
INSERT INTO process (
    id, parent::id, pid, forked, executable::text, command::text, started_ns, ending::ending)
VALUES (...);

-- name: update_process(damaged, allocations, live_heap_bytes, peak_heap_count, peak_heap_bytes,
--                      peak_frame, peak_epoch, peak_resident_bytes, swaps, id)
UPDATE process
SET damaged = :damaged, allocations = :allocations, live_heap_bytes = :live_heap_bytes,
    peak_heap_count = :peak_heap_count, peak_heap_bytes = :peak_heap_bytes,
    peak_frame = :peak_frame, peak_epoch = :peak_epoch, peak_resident_bytes = :peak_resident_bytes,
    swaps = :swaps
WHERE id = :id;

-- name: note_older(count::optional, bytes, id)
UPDATE process SET older_count = :count, older_bytes = :bytes WHERE id = :id;

-- name: end_process(ended_ns, ending::ending, status::optional, id)
UPDATE process SET ended_ns = :ended_ns, ending = :ending, status = :status WHERE id = :id;

-- name: explain_ending(ending::ending, status, id)
UPDATE process SET ending = :ending, status = :status WHERE id = :id AND ending = ENDING_UNKNOWN;

-- name: add_snapshot(...)
INSERT INTO snapshot (
    id, process, kind::snapshot_kind, name::text, stack::id, epoch, frame, time_ns, heap_count,
    heap_bytes, mapped_bytes, pool_bytes, resident_heap::optional, resident_free, resident_mappings,
    resident_stacks, resident_files, resident_rest, resident_recorder) VALUES (...);
