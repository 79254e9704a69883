-- name: at_end()
SELECT process, space::space, pool AS name::text, tag::text, stack, live_bytes, live_count,
       peak_bytes, total_count, total_bytes
FROM site
UNION ALL
SELECT process, iif(counts = COUNTS_OBJECTS, SPACE_OBJECTS, SPACE_REFERENCES), type, tag, stack,
       live_bytes + live_gpu_bytes, live_count, peak_bytes, total_count, 0
FROM object_site;

-- name: at_mark(process, snapshot) like at_end
-- SQLite takes the other columns from the row with the max().
WITH so_far AS (SELECT id FROM snapshot WHERE process = :process AND id <= :snapshot)
SELECT process, space, pool AS name, tag, stack, c.live_bytes, c.live_count
FROM (SELECT site, live_bytes, live_count, max(snapshot)
      FROM site_change WHERE snapshot IN so_far GROUP BY site) c
JOIN site ON id = c.site
UNION ALL
SELECT process, iif(counts = COUNTS_OBJECTS, SPACE_OBJECTS, SPACE_REFERENCES), type, tag, stack,
       c.live_bytes, c.live_count
FROM (SELECT site, live_bytes + live_gpu_bytes AS live_bytes, live_count, max(snapshot)
      FROM object_site_change WHERE snapshot IN so_far GROUP BY site) c
JOIN object_site ON id = c.site;
