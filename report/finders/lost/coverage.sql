-- name: coverage()
SELECT scans, finished, (SELECT message FROM remark WHERE is_gap ORDER BY id) AS first_gap::text
FROM run;
