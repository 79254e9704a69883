-- name: snapshots(process)
WITH numbered AS MATERIALIZED (
    SELECT process, epoch, name,
           row_number() OVER (PARTITION BY process, name ORDER BY id) AS number
    FROM snapshot
    WHERE kind IN (SNAPSHOT_MARK, SNAPSHOT_CYCLE) AND :process IN (0, process))
SELECT id, heap.process AS process, moment::heap_moment, mark::text, max(number) AS number,
       heap.epoch AS epoch, time_ns, count, bytes, explained_bytes, has_types
FROM heap_snapshot heap
LEFT JOIN numbered ON (numbered.process, numbered.epoch, name) = (heap.process, heap.epoch, mark)
WHERE :process IN (0, heap.process)
GROUP BY id ORDER BY heap.process, time_ns, id;
