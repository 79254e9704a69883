-- name: guessing_probes(type::text)
-- The name is the start of the retain function's, or else "object".
SELECT 1 AS found FROM probe
WHERE instr(name, '--refs ' || :type) = 1 OR (:type = 'object' AND instr(name, '--refs ') = 1);

-- name: block_types(process, stack)
SELECT DISTINCT heap_group.type::text
FROM heap_group JOIN site ON site.id = heap_group.site
WHERE site.process = :process AND site.stack = :stack AND heap_group.type IS NOT NULL
  AND NOT heap_group.is_storage;
