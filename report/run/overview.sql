-- name: remarks
SELECT message, count(DISTINCT process), min(process)
FROM remark WHERE is_gap = ? GROUP BY message ORDER BY min(id);

-- name: heap_totals
SELECT sum(allocations), sum(live_heap_bytes), max(peak_heap_bytes) FROM process;
