-- name: stack(id)
SELECT value AS address FROM stack, json_each(stack.addresses) WHERE stack.id = :id ORDER BY key;

-- name: frames(id)
SELECT symbol.function::text, symbol.linkage_name::text, symbol.file::text, symbol.line,
       module.path::text, module.real_path::text, address.aliases::text
FROM address
JOIN symbol ON symbol.address = address.id
LEFT JOIN module ON module.id = address.module
WHERE address.id = :id
ORDER BY symbol.depth;

-- name: allocator(address)
SELECT function::text FROM allocator_call WHERE address = :address;
