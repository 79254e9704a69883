-- name: busiest_takes(process, limit)
SELECT r.most, r.most_frame, r.busy_frames, a.type::text, a.key::text, r.stack,
       count(*) OVER () AS total
FROM take_rate r JOIN asset a ON a.id = r.asset
WHERE a.process = :process AND r.most > 0 ORDER BY r.most DESC, r.asset LIMIT :limit;

-- name: most_referenced(process, least::real, limit)
SELECT most_references, type::text, key::text, stack, count(*) OVER () AS total FROM (
    SELECT most_references, type, key, NULL AS stack FROM asset
    WHERE process = :process AND most_references > :least
    UNION ALL
    SELECT o.most_references, s.type, NULL, s.stack
    FROM object o JOIN object_site s ON s.id = o.site
    WHERE s.process = :process AND o.most_references > :least AND o.key IS NULL)
ORDER BY 1 DESC LIMIT :limit;
