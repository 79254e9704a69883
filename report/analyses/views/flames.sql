-- One measure of each stack.

-- name: blocks(space::space, figure::text)
SELECT stack, sum(CASE :figure WHEN 'live' THEN live_bytes WHEN 'peak' THEN bytes_at_peak
                          ELSE total_count END) AS value
FROM site WHERE space = :space GROUP BY stack HAVING value > 0;

-- name: objects() like blocks
SELECT stack, sum(live_bytes + live_gpu_bytes) AS value
FROM object_site WHERE counts = COUNTS_OBJECTS GROUP BY stack HAVING value > 0;
