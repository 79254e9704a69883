-- name: receivers()
SELECT stack, address FROM block_receiver;

-- name: freed_sites()
SELECT DISTINCT stack, free_stack FROM site WHERE space = SPACE_HEAP AND free_stack IS NOT NULL;
