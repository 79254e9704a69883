-- name: stack
SELECT addresses FROM stack WHERE id = ?;

-- name: address
SELECT symbol.function, symbol.file, symbol.line, module.path, address.offset
FROM address
JOIN symbol ON symbol.address = address.id
LEFT JOIN module ON module.id = address.module
WHERE address.id = ?
ORDER BY symbol.depth;

-- name: probe_wrappers
SELECT pattern FROM probe_pattern WHERE role = 'wrapper';
