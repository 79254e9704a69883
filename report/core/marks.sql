-- name: names()
SELECT coalesce(name, '') AS name::text, max(uses) AS uses FROM (
    SELECT name, kind, count(*) AS uses FROM snapshot WHERE kind IN (SNAPSHOT_MARK, SNAPSHOT_CYCLE)
    GROUP BY process, kind, name)
GROUP BY 1 ORDER BY max(uses) > 1 DESC, min(kind), max(uses) DESC, 1;

-- name: occurrences(name::text, number)
-- :number counts from 1, or from the end if it is negative.
SELECT process, id, epoch, number, id IN thinned_snapshot AS is_thinned, earlier, later FROM (
    SELECT *, max(whole) OVER (PARTITION BY process ORDER BY id) AS earlier,
              min(whole) OVER (PARTITION BY process ORDER BY id DESC) AS later
    FROM (SELECT process, id, epoch, row_number() OVER marks AS number,
                 iif(id IN thinned_snapshot, NULL, row_number() OVER marks) AS whole,
                 count(*) OVER (PARTITION BY process) AS total
          FROM snapshot WHERE kind IN (SNAPSHOT_MARK, SNAPSHOT_CYCLE) AND coalesce(name, '') = :name
          WINDOW marks AS (PARTITION BY process ORDER BY id)))
WHERE number = iif(:number < 0, total + 1 + :number, :number)
ORDER BY process;
