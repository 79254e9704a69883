-- name: holders(mark::text)
SELECT scan_holder.site AS site, scan, site.stack AS stack, count, bytes
FROM scan_holder JOIN site ON site.id = scan_holder.site
WHERE scan IN (SELECT max(id) FROM scan WHERE failure IS NULL AND (:mark IS NULL OR mark = :mark)
               GROUP BY process)
ORDER BY bytes DESC, site.id;

-- name: scans()
SELECT count(*) AS total, max(failure) AS failure::text, count(failure) AS failed FROM scan;
