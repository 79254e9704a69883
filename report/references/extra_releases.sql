-- name: unbalanced_types
SELECT type, process, key, stack, sum(count) FROM misuse WHERE kind = 'released-unbalanced'
GROUP BY type ORDER BY min(id);
