-- name: run
SELECT started || ' ' || pid,
       (SELECT count(*) FROM process WHERE ending = 'running'),
       (SELECT count(*) FROM remark WHERE is_gap),
       (SELECT max(peak_heap_bytes) FROM process)
FROM run;
