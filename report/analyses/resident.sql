-- name: resident_at(process, snapshot)
SELECT time_ns, bytes, heap, free, mappings, stacks, files, rest, recorder FROM resident
WHERE process = :process AND snapshot <= :snapshot ORDER BY snapshot DESC LIMIT 1;

-- name: resident_highest(process) like resident_at
-- The size often stays up after the heap has been freed, when it no longer shows why it rose.
SELECT time_ns, bytes, heap, free, mappings, stacks, files, rest, recorder FROM resident
WHERE process = :process
  AND bytes >= (SELECT max(bytes) * 0.97 FROM resident WHERE process = :process)
ORDER BY bytes - free DESC, snapshot LIMIT 1;

-- name: resident_of_snapshot(snapshot) like resident_at
SELECT time_ns, bytes, heap, free, mappings, stacks, files, rest, recorder FROM resident
WHERE snapshot = :snapshot;
