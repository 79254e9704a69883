-- Assets, their stays in memory and the marks between them.

-- name: assets(duration_ns)
SELECT a.id, a.process, a.key::text, a.type::text, a.bytes + a.gpu_bytes AS bytes, a.loads,
       a.reloads, a.reload_stack, a.residencies, coalesce(p.ended_ns, :duration_ns) AS end_ns
FROM asset a JOIN process p ON p.id = a.process
WHERE a.residencies > 0
ORDER BY a.reloads DESC, a.bytes + a.gpu_bytes DESC, a.id;

-- name: stays(assets::text)
-- A resource that never announces a state is idle from the end of the frame of its last release.
SELECT r.asset, r.loaded_ns, r.unloaded_ns::optional, r.changes::text, r.state::load_state,
       r.state_ns, r.reuses,
       (SELECT f.ended_ns FROM frame f
        WHERE f.process = a.process AND f.number <= r.released_frame ORDER BY f.number DESC
        LIMIT 1) AS released_ns::optional
FROM residency r JOIN asset a ON a.id = r.asset
WHERE r.asset IN (SELECT value FROM json_each(:assets))
ORDER BY r.id;

-- name: marks(slice_ns)
SELECT time_ns, coalesce(name, kind) AS name::text FROM snapshot
WHERE kind IN (SNAPSHOT_MARK, SNAPSHOT_CYCLE) GROUP BY time_ns / :slice_ns ORDER BY 1;
