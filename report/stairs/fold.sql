-- name: object_keeper
-- Both look at a sample, and want most of it held by distinct objects of one site.
WITH sample AS MATERIALIZED (
    SELECT id, parent, held FROM object WHERE site = ?1 ORDER BY id DESC LIMIT 256
), lists AS (
    SELECT held FROM sample
    UNION ALL SELECT held FROM past_reference WHERE object IN (SELECT id FROM sample)
), keepers AS (
    SELECT parent AS id FROM sample
    UNION SELECT json_extract(r.value, '$[4]') FROM lists, json_each(lists.held) r
)
SELECT site FROM object WHERE id IN keepers
GROUP BY site HAVING count(*) >= 3 ORDER BY count(*) DESC LIMIT 1;

-- name: reference_keeper
WITH lists AS (
    SELECT held FROM object WHERE held GLOB '*[[]' || ?1 || ',*'
    UNION ALL SELECT held FROM past_reference WHERE held GLOB '*[[]' || ?1 || ',*'
), keepers AS (
    SELECT json_extract(r.value, '$[4]') FROM lists, json_each(lists.held) r
    WHERE json_extract(r.value, '$[0]') = ?1 LIMIT 256
)
SELECT site FROM object WHERE id IN keepers
GROUP BY site HAVING count(*) >= 2 ORDER BY count(*) DESC LIMIT 1;

-- name: block_keeper
SELECT step.value
FROM json_each((SELECT path FROM scan_holder WHERE site = ?1 ORDER BY bytes DESC LIMIT 1)) step
WHERE step.value <> (SELECT stack FROM site WHERE id = ?1)
ORDER BY step.key DESC LIMIT 1;
