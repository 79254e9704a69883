-- name: sites(order::text, limit)
SELECT live_count, live_bytes, total_count, total_bytes, short_lived, peak_bytes, space::space,
       pool::text, tag::text, kept, process, stack, id, lost.bytes AS lost_bytes::optional
FROM site LEFT JOIN lost_by_site lost ON lost.site = id
ORDER BY space = SPACE_THREAD, -- their stacks are large, and hardly used
         CASE :order WHEN 'live' THEN live_bytes WHEN 'peak' THEN peak_bytes
                 WHEN 'allocations' THEN total_count ELSE short_lived END DESC,
         total_bytes DESC, id
LIMIT :limit;

-- name: tags(order::text, limit)
SELECT sum(live_count) AS live_count, sum(live_bytes) AS live_bytes,
       sum(total_count) AS total_count, sum(total_bytes) AS total_bytes,
       sum(short_lived) AS short_lived, space::space, tag::text, count(*) OVER () AS total
FROM site
GROUP BY tag, space
ORDER BY CASE :order WHEN 'live' THEN sum(live_bytes)
                 WHEN 'allocations' THEN sum(total_count) ELSE sum(short_lived) END DESC,
         sum(total_bytes) DESC, tag, space
LIMIT :limit;

-- name: spaces()
SELECT sum(live_count) AS live_count, sum(live_bytes) AS live_bytes,
       sum(total_count) AS total_count, sum(total_bytes) AS total_bytes,
       sum(short_lived) AS short_lived, space::space, count(*) AS total
FROM site GROUP BY space ORDER BY space;
