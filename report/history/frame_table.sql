-- name: blocks
SELECT number, frames, loading, allocations, allocated_bytes, pool_allocations, pool_allocated_bytes
FROM frame WHERE process = ? ORDER BY number;

-- name: objects
SELECT number, frames, 0, created, loads, destroyed, unloads
FROM object_frame WHERE process = ? ORDER BY number;

-- name: cycles
SELECT DISTINCT frame FROM snapshot WHERE process = ? AND kind = 'cycle' ORDER BY frame;

-- name: latest_frame
SELECT max(frame) FROM snapshot WHERE process = ?;
