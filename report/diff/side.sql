-- name: names
SELECT coalesce(name, ''), max(uses) FROM (
    SELECT name, kind, count(*) AS uses FROM snapshot WHERE kind IN ('mark', 'cycle')
    GROUP BY process, kind, name)
GROUP BY 1 ORDER BY max(uses) > 1 DESC, min(kind), max(uses) DESC, 1;

-- name: occurrences
-- ?2 counts from 1, or from the end if it is negative.
SELECT process, id, number, id IN thinned_snapshot, earlier, later FROM (
    SELECT *, max(whole) OVER (PARTITION BY process ORDER BY id) AS earlier,
              min(whole) OVER (PARTITION BY process ORDER BY id DESC) AS later
    FROM (SELECT process, id, row_number() OVER marks AS number,
                 iif(id IN thinned_snapshot, NULL, row_number() OVER marks) AS whole,
                 count(*) OVER (PARTITION BY process) AS total
          FROM snapshot WHERE kind IN ('mark', 'cycle') AND coalesce(name, '') = ?1
          WINDOW marks AS (PARTITION BY process ORDER BY id)))
WHERE number = iif(?2 < 0, total + 1 + ?2, ?2);

-- name: at_end
SELECT process, space, pool, tag, stack, live_bytes, live_count, peak_bytes, total_count, total_bytes
FROM site
UNION ALL
SELECT process, iif(counts = 'objects', 'objects', 'references'), type, tag, stack,
       live_bytes + live_gpu_bytes, live_count, peak_bytes, total_count, 0
FROM object_site;

-- name: at_mark
-- SQLite takes the other columns from the row with the max().
WITH so_far AS (SELECT id FROM snapshot WHERE process = ?1 AND id <= ?2)
SELECT process, space, pool, tag, stack, c.bytes, c.count
FROM (SELECT site, live_bytes AS bytes, live_count AS count, max(snapshot)
      FROM site_change WHERE snapshot IN so_far GROUP BY site) c
JOIN site ON id = c.site
UNION ALL
SELECT process, iif(counts = 'objects', 'objects', 'references'), type, tag, stack, c.bytes, c.count
FROM (SELECT site, live_bytes + live_gpu_bytes AS bytes, live_count AS count, max(snapshot)
      FROM object_site_change WHERE snapshot IN so_far GROUP BY site) c
JOIN object_site ON id = c.site;
