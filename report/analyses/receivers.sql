-- name: receivers()
SELECT stack, is_take, giver, address, was_stored FROM receiver ORDER BY is_take, address;

-- name: last_uses(address, is_take)
SELECT at, how::custody_end FROM last_use WHERE address = :address AND is_take = :is_take;

-- name: freed_sites()
SELECT DISTINCT stack, free_stack FROM site WHERE space = SPACE_HEAP AND free_stack IS NOT NULL;
