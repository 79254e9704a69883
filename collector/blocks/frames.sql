-- name: add_frame(...)
INSERT INTO frame (
    process, number, frames, ended_ns, loading, allocations, allocated_bytes, most_allocations,
    pool_allocations, pool_allocated_bytes, heap_bytes, peak_heap_bytes) VALUES (...);

-- name: add_frame_source(...)
INSERT OR IGNORE INTO frame_source (process, number, site, count, bytes) VALUES (...);
