-- The figures at the top of the page.

-- name: figures
SELECT (SELECT max(peak_heap_bytes) FROM process),
       (SELECT sum(total_count) FROM site WHERE space = 'heap'),
       (SELECT sum(total_count) FROM object_site WHERE counts = 'objects'),
       (SELECT max(frame) FROM snapshot);
