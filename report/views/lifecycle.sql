-- Assets, their stays in memory and the marks between them.

-- name: assets
SELECT a.id, a.process, a.key, a.type, a.bytes + a.gpu_bytes, a.loads, a.reloads, a.reload_stack,
       a.residencies, coalesce(p.ended_ns, ?)
FROM asset a JOIN process p ON p.id = a.process
WHERE a.residencies > 0
ORDER BY a.reloads DESC, a.bytes + a.gpu_bytes DESC, a.id;

-- name: stays
-- A resource that never announces a state is idle from the end of the frame of its last release.
SELECT r.asset, r.loaded_ns, r.unloaded_ns, r.changes, r.state, r.state_ns, r.reuses,
       (SELECT f.ended_ns FROM frame f
        WHERE f.process = a.process AND f.number <= r.released_frame ORDER BY f.number DESC LIMIT 1)
FROM residency r JOIN asset a ON a.id = r.asset
WHERE r.asset IN (SELECT value FROM json_each(?))
ORDER BY r.id;

-- name: marks
SELECT time_ns, coalesce(name, kind) FROM snapshot
WHERE kind IN ('mark', 'cycle') GROUP BY time_ns / ? ORDER BY 1;
