-- name: strays()
SELECT scan.process, scan.doubt::text, site.space::space, site.stack, site.pool::text,
       site.tag::text, stray.roots, stray.bytes
FROM last_scans scan
JOIN scan_stray stray ON stray.scan = scan.id
JOIN site ON site.id = stray.site
ORDER BY stray.bytes DESC, stray.site;
