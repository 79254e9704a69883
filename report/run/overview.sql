-- name: remarks
SELECT message, count(DISTINCT process), min(process)
FROM remark WHERE is_gap = ? GROUP BY message ORDER BY min(id);

-- name: heap_totals
SELECT sum(total_count), sum(live_bytes) FROM site WHERE space = 'heap';
