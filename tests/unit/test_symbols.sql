-- name: frames(address)
SELECT ifnull(function, '?') AS function::text, ifnull(line, '?') AS line::text, file::text
FROM symbol WHERE address = :address ORDER BY depth;
