-- name: bad_frees()
SELECT kind::misuse_kind, process, coalesce(key, type) AS pool::text, stack, ended_stack,
       origin_stack, count, bytes
FROM misuse
WHERE kind IN (MISUSE_DOUBLE_FREE, MISUSE_INVALID_FREE, MISUSE_POOL_DOUBLE_FREE,
               MISUSE_POOL_INVALID_FREE)
ORDER BY id;

-- name: good_frees()
SELECT DISTINCT free_stack FROM site WHERE free_stack IS NOT NULL;
