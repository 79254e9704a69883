-- name: processes
WITH annotated AS (
    SELECT process FROM asset UNION SELECT process FROM frame
    UNION SELECT process FROM object_frame UNION SELECT process FROM pool)
SELECT id, ending = 'running', coalesce(ended_ns, (SELECT max(time_ns) FROM snapshot), 0)
FROM process
WHERE id IN annotated OR (NOT EXISTS (SELECT 1 FROM annotated) AND id = (
    SELECT id FROM process ORDER BY peak_heap_bytes DESC LIMIT 1))
ORDER BY id;

-- name: assets
SELECT id, type, key, bytes + gpu_bytes, loads, reloads, failures, live_copies, most_copies,
       most_references, reload_gaps,
       key IN (SELECT name FROM pool WHERE process = ?1)
FROM asset WHERE process = ?1 ORDER BY id;

-- name: stays
SELECT asset, object, parent, bytes + gpu_bytes, load_stack, release_stack, unload_stack,
       loaded_ns, loaded_frame, loaded_epoch, unloaded_ns, unloaded_frame, unloaded_epoch,
       coalesce(filled_ns, loaded_ns), coalesce(filled_frame, loaded_frame), released_frame,
       CASE WHEN changes = '[]' AND state = 4 THEN coalesce(ready_ns, loaded_ns) ELSE ready_ns END,
       first_use_ns, state, state_ns, state_frame, ns_in_state, failure, needs, kept,
       prefetch_priority IS NOT NULL
FROM residency WHERE asset BETWEEN ? AND ? ORDER BY id;
