-- name: extent
SELECT (SELECT scans FROM run),
       (SELECT max(frame) FROM snapshot),
       EXISTS (SELECT 1 FROM snapshot WHERE kind = 'cycle'),
       EXISTS (SELECT 1 FROM object_site JOIN process ON process.id = object_site.process
               WHERE live_count > 0 AND ending <> 'exit');

-- name: types
SELECT type FROM object_site WHERE type IS NOT NULL
UNION SELECT name FROM pool WHERE name IS NOT NULL;

-- name: probes
SELECT name FROM probe;

-- name: stacks
SELECT id FROM stack;
