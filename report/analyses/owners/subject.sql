-- name: stacks()
SELECT DISTINCT stack FROM site WHERE space = SPACE_HEAP;

-- name: kept_stacks()
SELECT DISTINCT stack FROM site WHERE id IN (SELECT site FROM heap_group UNION SELECT site FROM scan_holder);

-- name: names()
-- Types come first, the heaviest of them first.
SELECT name::text, is_key FROM (
    SELECT type AS name, 0 AS is_key, max(retained_bytes) AS bytes FROM heap_group GROUP BY type
    UNION ALL SELECT type, 0, max(peak_bytes) FROM object_site GROUP BY type
    UNION ALL SELECT DISTINCT key, 1, 0 FROM asset)
WHERE name IS NOT NULL ORDER BY is_key, bytes DESC, name;
