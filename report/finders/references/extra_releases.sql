-- name: unbalanced_types()
SELECT type::text, process, key::text, stack, sum(count) AS count FROM misuse
WHERE kind = MISUSE_RELEASED_UNBALANCED
GROUP BY type ORDER BY min(id);
