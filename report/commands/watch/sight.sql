-- Which run this is, and how it is going.

-- name: run()
SELECT started || ' ' || pid AS started::text,
       (SELECT count(*) FROM process WHERE ending = ENDING_RUNNING) AS processes,
       (SELECT count(*) FROM remark WHERE is_gap) AS gaps
FROM run;
