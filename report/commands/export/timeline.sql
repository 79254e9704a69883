-- A trace's events.

-- name: counters()
SELECT id AS process, 'heap' AS name::text, started_ns AS time_ns, 'bytes' AS unit::text, 0 AS value
FROM process
UNION ALL
SELECT process, 'heap', time_ns, 'bytes', heap_bytes FROM snapshot
UNION ALL
SELECT process, 'heap', ended_ns, 'bytes', heap_bytes FROM frame
UNION ALL
SELECT process, 'mapped', time_ns, 'bytes', mapped_bytes FROM snapshot
WHERE process IN (SELECT process FROM snapshot WHERE mapped_bytes > 0)
UNION ALL
SELECT process, 'resident', time_ns, 'bytes', bytes FROM resident
UNION ALL
SELECT process, 'pools', time_ns, 'bytes', pool_bytes FROM snapshot
WHERE process IN (SELECT process FROM snapshot WHERE pool_bytes > 0)
UNION ALL
SELECT process, 'allocations', ended_ns, 'per frame', allocations / max(frames, 1) FROM frame
UNION ALL
SELECT f.process, 'objects', f.ended_ns, 'bytes', o.live_bytes
FROM object_frame o
JOIN frame f ON f.process = o.process AND f.number = (
    SELECT max(number) FROM frame WHERE process = o.process AND number < o.number + o.frames)
WHERE o.number < f.number + f.frames
ORDER BY process, time_ns;

-- name: marks()
SELECT process, coalesce(name, kind) AS name::text, time_ns, kind::snapshot_kind, stack
FROM snapshot WHERE kind IN (SNAPSHOT_MARK, SNAPSHOT_CYCLE) ORDER BY id;

-- name: frames()
SELECT process,
       CASE WHEN loading THEN 'loading' WHEN frames > 1 THEN 'frames'
            ELSE 'frame' END AS name::text,
       lag(frame.ended_ns, 1, started_ns) OVER (PARTITION BY process ORDER BY number) AS time_ns,
       frame.ended_ns AS end_ns, number, frames, frame.allocations, frame.allocated_bytes
FROM frame JOIN process ON process.id = frame.process
ORDER BY process, number;

-- name: assets()
SELECT process, key AS name::text, loaded_ns AS time_ns,
       coalesce(unloaded_ns, ended_ns, (SELECT duration_ns FROM run)) AS end_ns,
       type::text, bytes + gpu_bytes AS bytes, loaded_stack, released_stack
FROM asset_loads JOIN process ON process.id = asset_loads.process
ORDER BY loaded_ns;
