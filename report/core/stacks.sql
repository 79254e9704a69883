-- name: stack(id)
SELECT addresses::text FROM stack WHERE id = :id;

-- name: address(id)
SELECT symbol.function::text, symbol.file::text, symbol.line, module.path::text, address.offset,
       module.is_managed
FROM address
JOIN symbol ON symbol.address = address.id
LEFT JOIN module ON module.id = address.module
WHERE address.id = :id
ORDER BY symbol.depth;

-- name: probe_wrappers()
SELECT pattern::text FROM probe_pattern WHERE role = PATTERN_WRAPPER;

-- name: nearest_line(name::text, line) like address
SELECT symbol.function, symbol.file, :line AS line, module.path, address.offset, module.is_managed
FROM symbol
JOIN address ON address.id = symbol.address
LEFT JOIN module ON module.id = address.module
WHERE substr('/' || symbol.file, -length(:name) - 1) = '/' || :name
ORDER BY abs(symbol.line - :line), symbol.line LIMIT 1;
