-- The figures at the top of the page.

-- name: figures()
SELECT (SELECT max(peak_heap_bytes) FROM process) AS peak_heap_bytes,
       (SELECT max(peak_resident_bytes) FROM process) AS peak_resident_bytes,
       (SELECT sum(total_count) FROM site WHERE space = SPACE_HEAP) AS allocations,
       (SELECT sum(total_count) FROM object_site WHERE counts = COUNTS_OBJECTS) AS objects,
       (SELECT max(frame) FROM snapshot) AS frames;
