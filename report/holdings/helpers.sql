-- name: stacks
-- For each type: its creations, then its takes, then its releases.
SELECT type, counts = 'references' AS action, stack FROM object_site WHERE counts <> 'anonymous'
UNION
SELECT type, 2, end_stack FROM object_site WHERE counts <> 'objects'
UNION
SELECT type, 2, stack FROM misuse WHERE kind LIKE '%released-%'
UNION
SELECT type, 2, ended_stack FROM misuse WHERE kind LIKE '%released-%'
ORDER BY type, action;
