-- name: hidden
SELECT how = 'offset', module.path, count, unloads
FROM scan_hidden JOIN module ON module.id = scan_hidden.module
WHERE site = ?1 AND scan = (SELECT max(id) FROM scan WHERE process = ?2 AND failure IS NULL);

-- name: call
SELECT (SELECT function FROM symbol WHERE address = callee ORDER BY depth DESC LIMIT 1),
       keeps_result, takes_pointer
FROM library_call JOIN module ON module.id = caller
WHERE stack = (SELECT stack FROM site WHERE id = ?1) AND module.path = ?2
ORDER BY position LIMIT 1;
