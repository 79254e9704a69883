-- name: object_keeper(source)
-- Both look at a sample, and want most of it held by distinct objects of one site.
WITH sample AS MATERIALIZED (
    SELECT id, parent, held FROM object WHERE site = :source ORDER BY id DESC LIMIT 256
), lists AS (
    SELECT held FROM sample
    UNION ALL SELECT held FROM past_reference WHERE object IN (SELECT id FROM sample)
), keepers AS (
    SELECT parent AS id FROM sample
    UNION SELECT json_extract(r.value, '$[HELD_HOLDER]') FROM lists, json_each(lists.held) r
)
SELECT site AS keeper FROM object WHERE id IN keepers
GROUP BY site HAVING count(*) >= 3 ORDER BY count(*) DESC LIMIT 1;

-- name: reference_keeper(source) like object_keeper
WITH lists AS (
    SELECT held FROM object WHERE held GLOB '*[[]' || :source || ',*'
    UNION ALL SELECT held FROM past_reference WHERE held GLOB '*[[]' || :source || ',*'
), keepers AS (
    SELECT json_extract(r.value, '$[HELD_HOLDER]') FROM lists, json_each(lists.held) r
    WHERE json_extract(r.value, '$[HELD_SITE]') = :source LIMIT 256
)
SELECT site AS keeper FROM object WHERE id IN keepers
GROUP BY site HAVING count(*) >= 2 ORDER BY count(*) DESC LIMIT 1;

-- name: block_keeper(source) like object_keeper
SELECT step.value AS keeper
FROM json_each((SELECT path FROM scan_holder WHERE site = :source ORDER BY bytes DESC LIMIT 1)) step
WHERE step.value <> (SELECT stack FROM site WHERE id = :source)
ORDER BY step.key DESC LIMIT 1;
