-- name: processes()
WITH annotated AS (
    SELECT process FROM asset UNION SELECT process FROM frame
    UNION SELECT process FROM object_frame UNION SELECT process FROM pool)
SELECT id, ending = ENDING_RUNNING AS is_running,
       coalesce(ended_ns, (SELECT max(time_ns) FROM snapshot), 0) AS end_ns
FROM process
WHERE id IN annotated OR (NOT EXISTS (SELECT 1 FROM annotated) AND id = (
    SELECT id FROM process ORDER BY peak_heap_bytes DESC LIMIT 1))
ORDER BY id;

-- name: assets(process)
SELECT id, type::text, key::text, bytes + gpu_bytes AS bytes, loads, reloads, failures, live_copies,
       most_copies, most_references, reload_gaps::text,
       key IN (SELECT name FROM pool WHERE process = :process) AS is_pool
FROM asset WHERE process = :process ORDER BY id;

-- name: stays(first, last)
SELECT asset, object, parent, bytes + gpu_bytes AS bytes, load_stack, release_stack, unload_stack,
       loaded_ns, loaded_frame, loaded_epoch, unloaded_ns::optional, unloaded_frame, unloaded_epoch,
       coalesce(filled_ns, loaded_ns) AS filled_ns,
       coalesce(filled_frame, loaded_frame) AS filled_frame, released_frame::optional,
       CASE WHEN changes = '[]' AND state = STATE_READY THEN coalesce(ready_ns, loaded_ns)
            ELSE ready_ns END AS ready_ns::optional,
       first_use_ns::optional, state::load_state, state_ns, state_frame, ns_in_state::text,
       failure::text, needs::text, kept, prefetch_priority IS NOT NULL AS prefetched
FROM residency WHERE asset BETWEEN :first AND :last ORDER BY id;
