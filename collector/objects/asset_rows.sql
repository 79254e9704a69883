-- name: put_asset(...)
INSERT OR REPLACE INTO asset (
    id, process, type::text, key::text, bytes, gpu_bytes, loads, residencies, reloads,
    reload_gaps::text, reload_stack::id, release_stack::id, live_copies, most_copies,
    copy_stack::id, failures, reuses, prefetches, unused_prefetches, most_references, loading_ns)
VALUES (...);

-- name: put_residency(...)
INSERT OR REPLACE INTO residency (
    id, asset, object, bytes, gpu_bytes, load_stack::id, loaded_ns, loaded_frame, loaded_epoch,
    filled_ns::optional, filled_frame::optional, release_stack::id, released_frame::optional,
    unload_stack::id, unloaded_ns::optional, unloaded_frame::optional, unloaded_epoch::optional,
    kept, state::load_state, state_ns, state_frame, ns_in_state::text, changes::text,
    ready_ns::optional, reuses, prefetch_priority::optional, takes, uses, first_use_ns::optional,
    failure::text, needs::text, parent::id) VALUES (...);
