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
