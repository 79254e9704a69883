-- name: buffers(process)
-- Oldest snapshot first. Only a vector has spare bytes, and only if it is not just full.
SELECT site, snapshot, epoch, moment = MOMENT_MARK AS is_at_mark, sum(g.bytes) AS bytes,
       sum(spare_bytes) AS spare_bytes
FROM heap_snapshot s JOIN heap_group g ON g.snapshot = s.id
WHERE process = :process AND moment <> MOMENT_GROWTH AND is_storage AND site IS NOT NULL
GROUP BY snapshot, site ORDER BY snapshot;
