-- name: hidden(site, process)
SELECT how::hiding, module.path::text, count, unloads
FROM scan_hidden JOIN module ON module.id = scan_hidden.module
WHERE site = :site
  AND scan = (SELECT max(id) FROM scan WHERE process = :process AND failure IS NULL);

-- name: call(site, caller_path::text)
SELECT (SELECT function FROM symbol WHERE address = callee ORDER BY depth DESC LIMIT 1)
           AS function::text,
       keeps_result, takes_pointer
FROM library_call JOIN module ON module.id = caller
WHERE stack = (SELECT stack FROM site WHERE id = :site) AND module.path = :caller_path
ORDER BY position LIMIT 1;
