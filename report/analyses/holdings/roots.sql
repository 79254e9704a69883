-- name: stale_takes()
SELECT stack FROM misuse WHERE kind = MISUSE_TAKEN_AFTER_DESTROY;
