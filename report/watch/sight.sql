-- Which run this is, and how it is going.

-- name: run
SELECT started || ' ' || pid,
       (SELECT count(*) FROM process WHERE ending = 'running'),
       (SELECT count(*) FROM remark WHERE is_gap)
FROM run;
