-- name: losses()
SELECT loss.root_site, scan.process, scan.doubt::text, root.stack AS root_stack, root.tag::text,
       site.stack, loss.roots, loss.count, loss.bytes, loss.in_cycle
FROM last_scans scan
JOIN scan_loss loss ON loss.scan = scan.id
JOIN site root ON root.id = loss.root_site
JOIN site ON site.id = loss.site
ORDER BY loss.root_site, loss.roots > 0 DESC, loss.bytes DESC, loss.site;

-- name: sites()
SELECT stack, coalesce(lost.count, 0) > 0 AS is_lost
FROM site LEFT JOIN lost_by_site lost ON lost.site = site.id
WHERE space = SPACE_HEAP AND process IN (SELECT process FROM last_scans);

-- name: first_mark(process, root_site)
SELECT mark::text FROM scan
WHERE process = :process AND NOT at_exit AND doubt IS NULL
  AND EXISTS (SELECT 1 FROM scan_loss WHERE scan = scan.id AND root_site = :root_site)
ORDER BY id LIMIT 1;

-- name: missed_by_check(process, mark::text, root_site)
SELECT id FROM scan
WHERE process = :process AND mark = :mark AND failure IS NULL AND doubt IS NULL
  AND NOT EXISTS (SELECT 1 FROM scan_loss WHERE scan = scan.id AND root_site = :root_site);

-- Those that are lost anyway, and those whose counts were watched, have findings.
-- name: orphans()
SELECT site.stack, sum(surplus) OVER () AS surplus
FROM scan_orphan JOIN site ON site.id = scan_orphan.site
WHERE site.id NOT IN (SELECT site FROM scan_loss)
  AND site.process NOT IN (SELECT process FROM probed_survivor)
ORDER BY scan_orphan.surplus DESC, site.id LIMIT 1;
