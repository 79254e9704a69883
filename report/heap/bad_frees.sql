-- name: bad_frees
SELECT kind, process, coalesce(key, type), stack, ended_stack, origin_stack, count, bytes
FROM misuse
WHERE kind IN ('double-free', 'invalid-free', 'pool-double-free', 'pool-invalid-free')
ORDER BY id;

-- name: good_frees
SELECT DISTINCT free_stack FROM site WHERE free_stack IS NOT NULL;
