-- name: extent()
SELECT (SELECT scans FROM run) AS scans,
       (SELECT max(frame) FROM snapshot) AS frames,
       EXISTS (SELECT 1 FROM snapshot WHERE kind = SNAPSHOT_CYCLE) AS has_cycles,
       EXISTS (SELECT 1 FROM object_site JOIN process ON process.id = object_site.process
               WHERE live_count > 0 AND ending <> ENDING_EXIT) AS lacks_exit;

-- name: types()
SELECT type::text FROM object_site WHERE type IS NOT NULL
UNION SELECT name FROM pool WHERE name IS NOT NULL;

-- name: probes()
SELECT name::text FROM probe;

-- name: stacks()
SELECT id FROM stack;
