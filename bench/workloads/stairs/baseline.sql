-- The lines of lines.c whose live bytes rose at each of the ?1 cycle marks after the first.
WITH levels AS (
    SELECT site, snapshot,
           live_bytes - lag(live_bytes, 1, 0) OVER (PARTITION BY site ORDER BY snapshot) AS rise
    FROM site_change
), marks AS (
    SELECT id, lag(id) OVER (ORDER BY id) AS previous FROM snapshot WHERE kind = 'cycle'
), cycles AS MATERIALIZED (
    SELECT snapshot.id AS snapshot, marks.id AS mark
    FROM snapshot JOIN marks ON snapshot.id > marks.previous AND snapshot.id <= marks.id
), rises AS (
    SELECT site FROM levels JOIN cycles USING (snapshot) GROUP BY site, mark HAVING sum(rise) > 0
)
SELECT line
FROM (SELECT site FROM rises GROUP BY site HAVING count(*) = ?1 - 1) AS grown
JOIN site ON site.id = grown.site
JOIN stack ON stack.id = site.stack
JOIN json_each(stack.addresses) AS frame
JOIN symbol ON symbol.address = frame.value
WHERE symbol.file GLOB '*lines.c';
