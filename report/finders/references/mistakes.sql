-- name: misuses()
SELECT kind::misuse_kind, process, type::text, key::text, stack, ended_stack, origin_stack, count,
       -- Outside a condition, IN would search all rows for a NULL after each miss.
       CASE WHEN kind IN (MISUSE_TAKEN_AFTER_DESTROY, MISUSE_USED_AFTER_DESTROY)
           AND (process, ended_stack) IN (
               SELECT process, ended_stack FROM misuse WHERE kind = MISUSE_DESTROYED_EARLY)
       THEN 1 ELSE 0 END AS ended_early
FROM misuse
WHERE kind NOT IN (MISUSE_DOUBLE_FREE, MISUSE_INVALID_FREE, MISUSE_POOL_DOUBLE_FREE,
                   MISUSE_POOL_INVALID_FREE, MISUSE_RELEASED_UNBALANCED, MISUSE_EVICTED_CYCLE,
                   MISUSE_DESTROYED_EARLY)
ORDER BY id;

-- name: usual_stacks()
SELECT end_stack AS stack FROM object_site WHERE end_stack IS NOT NULL GROUP BY end_stack
UNION ALL
SELECT stack FROM object_site WHERE counts = COUNTS_REFERENCES AND stack IS NOT NULL GROUP BY stack;
