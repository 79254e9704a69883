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

-- name: mappings_behind_losses()
SELECT scan.process, behind.holder_stack, site.stack, behind.count, behind.bytes
FROM last_scans scan
JOIN scan_behind_loss behind ON behind.scan = scan.id
JOIN site ON site.id = behind.site
WHERE site.space IN (SPACE_MAPPING, SPACE_FILE)
ORDER BY behind.bytes DESC, behind.site;
