-- name: strays()
SELECT scan.process, scan.doubt::text, site.space::space, site.stack, site.pool::text,
       site.tag::text, stray.roots, stray.bytes,
       sum(stray.roots) OVER (PARTITION BY scan.id, site.space,
                              json_extract(stack.addresses, '$[0]')) AS roots_of_call
FROM last_scans scan
JOIN scan_stray stray ON stray.scan = scan.id
JOIN site ON site.id = stray.site
LEFT JOIN stack ON stack.id = site.stack
ORDER BY stray.bytes DESC, stray.site;
