-- A profile's samples: its measures, then its labels, then the stack.

-- name: run
SELECT strftime('%s', started) * 1000000000, (SELECT executable FROM process ORDER BY id LIMIT 1)
FROM run;

-- name: blocks
SELECT total_count, total_bytes, live_count, live_bytes, bytes_at_peak, lost.bytes,
       pid, tag, pool, NULL, stack
FROM site
JOIN process ON process.id = site.process
LEFT JOIN lost_by_site lost ON lost.site = site.id
WHERE space = ?
ORDER BY site.id;

-- name: objects
SELECT total_count, 0, live_count, live_bytes + live_gpu_bytes, peak_bytes, 0,
       pid, tag, NULL, type, stack
FROM object_site
JOIN process ON process.id = object_site.process
WHERE counts = 'objects'
ORDER BY object_site.id;
