-- name: sites
SELECT live_count, live_bytes, total_count, total_bytes, short_lived, peak_bytes,
       space, pool, tag, kept, process, stack, id, lost.bytes
FROM site LEFT JOIN lost_by_site lost ON lost.site = id
ORDER BY CASE ?1 WHEN 'live' THEN live_bytes WHEN 'peak' THEN peak_bytes
                 WHEN 'allocations' THEN total_count ELSE short_lived END DESC,
         total_bytes DESC, id
LIMIT ?2;

-- name: tags
SELECT sum(live_count), sum(live_bytes), sum(total_count), sum(total_bytes), sum(short_lived),
       space, tag, count(*) OVER ()
FROM site
GROUP BY tag, space
ORDER BY CASE ?1 WHEN 'live' THEN sum(live_bytes)
                 WHEN 'allocations' THEN sum(total_count) ELSE sum(short_lived) END DESC,
         sum(total_bytes) DESC, tag, space
LIMIT ?2;

-- name: spaces
SELECT sum(live_count), sum(live_bytes), sum(total_count), sum(total_bytes), sum(short_lived),
       space, count(*)
FROM site GROUP BY space ORDER BY space;
