-- name: misuses
SELECT kind, process, type, key, stack, ended_stack, origin_stack, count,
       -- Outside a condition, IN would search all rows for a NULL after each miss.
       CASE WHEN kind IN ('taken-after-destroy', 'used-after-destroy') AND (process, ended_stack) IN (
           SELECT process, ended_stack FROM misuse WHERE kind = 'destroyed-early')
       THEN 1 ELSE 0 END AS ended_early
FROM misuse
WHERE kind NOT IN ('double-free', 'invalid-free', 'pool-double-free', 'pool-invalid-free',
                   'released-unbalanced', 'evicted-cycle', 'destroyed-early')
ORDER BY id;

-- name: usual_ends
SELECT end_stack FROM object_site WHERE end_stack IS NOT NULL GROUP BY end_stack;

-- name: usual_takes
SELECT stack FROM object_site WHERE counts = 'references' AND stack IS NOT NULL GROUP BY stack;
