-- name: holder
SELECT kind, name, stack, path, count
FROM scan_holder
WHERE site = ?1 AND (?2 OR scan = (
    SELECT max(id) FROM scan
    WHERE failure IS NULL AND process = (SELECT process FROM site WHERE id = ?1)))
ORDER BY bytes DESC, scan DESC
LIMIT 1;

-- name: freed_before_scan
SELECT 1 FROM site
WHERE id = ? AND space = 'heap' AND live_count = 0
  AND (SELECT min(at_exit) FROM scan WHERE process = site.process);
