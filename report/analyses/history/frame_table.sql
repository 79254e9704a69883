-- name: blocks(process)
SELECT number, frames, loading, allocations, allocated_bytes, pool_allocations, pool_allocated_bytes
FROM frame WHERE process = :process ORDER BY number;

-- name: objects(process)
SELECT number, frames, created, loads, destroyed, unloads
FROM object_frame WHERE process = :process ORDER BY number;

-- name: cycles(process)
SELECT DISTINCT frame FROM snapshot WHERE process = :process AND kind = SNAPSHOT_CYCLE
ORDER BY frame;

-- name: latest_frame(process)
SELECT max(frame) AS frame FROM snapshot WHERE process = :process;

-- name: swaps(process)
SELECT swaps FROM process WHERE id = :process;
