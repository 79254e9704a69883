-- name: stacks()
-- For each type: its creations, then its takes, then its releases.
WITH wrong_releases AS (
    VALUES (MISUSE_RELEASED_AGAIN), (MISUSE_RELEASED_BY_STRANGER), (MISUSE_RELEASED_UNBALANCED),
           (MISUSE_RELEASED_UNKNOWN), (MISUSE_HANDLE_RELEASED_AGAIN))
SELECT type::text, counts = COUNTS_REFERENCES AS action, stack FROM object_site
WHERE counts <> COUNTS_ANONYMOUS
UNION
SELECT type, 2, end_stack FROM object_site WHERE counts <> COUNTS_OBJECTS
UNION
SELECT type, 2, stack FROM misuse WHERE kind IN wrong_releases
UNION
SELECT type, 2, ended_stack FROM misuse WHERE kind IN wrong_releases
ORDER BY type, action;
