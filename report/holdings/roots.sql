-- name: stale_takes
SELECT stack FROM misuse WHERE kind = 'taken-after-destroy';
