-- A profile's samples.

-- name: run()
SELECT strftime('%s', started) * 1000000000 AS started_ns,
       (SELECT executable FROM process ORDER BY id LIMIT 1) AS program::text
FROM run;

-- name: blocks(space::space)
SELECT total_count, total_bytes, live_count, live_bytes, bytes_at_peak, lost.bytes AS lost_bytes,
       pid, tag::text, pool::text, NULL AS type::text, stack
FROM site
JOIN process ON process.id = site.process
LEFT JOIN lost_by_site lost ON lost.site = site.id
WHERE space = :space
ORDER BY site.id;

-- name: objects() like blocks
SELECT total_count, live_count, live_bytes + live_gpu_bytes AS live_bytes,
       peak_bytes AS bytes_at_peak, pid, tag, type, stack
FROM object_site
JOIN process ON process.id = object_site.process
WHERE counts = COUNTS_OBJECTS
ORDER BY object_site.id;
