-- name: names
SELECT coalesce(name, ''), max(uses) FROM (
    SELECT name, kind, count(*) AS uses FROM snapshot WHERE kind IN ('mark', 'cycle')
    GROUP BY process, kind, name)
GROUP BY 1 ORDER BY max(uses) > 1 DESC, min(kind), max(uses) DESC, 1;

-- name: occurrences
-- ?2 counts from 1, or from the end if it is negative.
SELECT process, id, epoch, number, id IN thinned_snapshot, earlier, later FROM (
    SELECT *, max(whole) OVER (PARTITION BY process ORDER BY id) AS earlier,
              min(whole) OVER (PARTITION BY process ORDER BY id DESC) AS later
    FROM (SELECT process, id, epoch, row_number() OVER marks AS number,
                 iif(id IN thinned_snapshot, NULL, row_number() OVER marks) AS whole,
                 count(*) OVER (PARTITION BY process) AS total
          FROM snapshot WHERE kind IN ('mark', 'cycle') AND coalesce(name, '') = ?1
          WINDOW marks AS (PARTITION BY process ORDER BY id)))
WHERE number = iif(?2 < 0, total + 1 + ?2, ?2)
ORDER BY process;
