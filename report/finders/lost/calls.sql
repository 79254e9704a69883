-- name: sites()
SELECT process, stack, free_stack, total_count, live_count
FROM site
WHERE space = SPACE_HEAP AND id NOT IN (SELECT site FROM lost_by_site WHERE roots > 0);
