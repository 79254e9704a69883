-- name: busiest_takes
SELECT r.most, r.most_frame, r.busy_frames, a.type, a.key, r.stack, count(*) OVER ()
FROM take_rate r JOIN asset a ON a.id = r.asset
WHERE a.process = ? AND r.most > 0 ORDER BY r.most DESC, r.asset LIMIT ?;

-- name: most_referenced
SELECT *, count(*) OVER () FROM (
    SELECT most_references, type, key, NULL FROM asset WHERE process = ?1 AND most_references > ?2
    UNION ALL
    SELECT o.most_references, s.type, NULL, s.stack
    FROM object o JOIN object_site s ON s.id = o.site
    WHERE s.process = ?1 AND o.most_references > ?2 AND o.key IS NULL)
ORDER BY 1 DESC LIMIT ?3;
