-- One measure of each stack.

-- name: blocks
SELECT stack, sum(CASE ?2 WHEN 'live' THEN live_bytes WHEN 'peak' THEN bytes_at_peak
                          ELSE total_count END) AS value
FROM site WHERE space = ?1 GROUP BY stack HAVING value > 0;

-- name: objects
SELECT stack, sum(live_bytes + live_gpu_bytes) AS value
FROM object_site WHERE counts = ?1 AND ?2 = 'live' GROUP BY stack HAVING value > 0;
