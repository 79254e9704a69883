-- name: remarks(is_gap)
SELECT message::text, count(DISTINCT process) AS processes, min(process) AS process
FROM remark WHERE is_gap = :is_gap GROUP BY message ORDER BY min(id);

-- name: heap_totals()
SELECT sum(allocations) AS allocations, sum(live_heap_bytes) AS live_bytes,
       max(peak_heap_bytes) AS peak_bytes FROM process;

-- name: older()
SELECT older_bytes, older_count::optional FROM process WHERE older_bytes IS NOT NULL;
