-- name: holder(site, at_any_scan)
SELECT kind::root_kind, name::text, stack, path::text, count
FROM scan_holder
WHERE site = :site AND (:at_any_scan OR scan = (
    SELECT max(id) FROM scan
    WHERE failure IS NULL AND process = (SELECT process FROM site WHERE id = :site)))
ORDER BY bytes DESC, scan DESC
LIMIT 1;

-- name: holder_in_scan(site, scan) like holder
SELECT kind, name, stack, path, count FROM scan_holder WHERE site = :site AND scan = :scan;

-- name: freed_before_scan(site)
SELECT 1 AS found FROM site
WHERE id = :site AND space = SPACE_HEAP AND live_count = 0
  AND (SELECT min(at_exit) FROM scan WHERE process = site.process);
