-- name: stack(id)
SELECT addresses::text FROM stack WHERE id = :id;

-- name: address(id)
SELECT symbol.function::text, symbol.file::text, symbol.line, module.path::text, address.offset
FROM address
JOIN symbol ON symbol.address = address.id
LEFT JOIN module ON module.id = address.module
WHERE address.id = :id
ORDER BY symbol.depth;

-- name: probe_wrappers()
SELECT pattern::text FROM probe_pattern WHERE role = PATTERN_WRAPPER;
