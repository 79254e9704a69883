-- name: stacks()
SELECT DISTINCT process, stack FROM site;
