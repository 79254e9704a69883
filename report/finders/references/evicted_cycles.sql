-- name: cycles()
SELECT process, type::text, stack, ended_stack, origin_stack, count, bytes
FROM misuse WHERE kind = MISUSE_EVICTED_CYCLE ORDER BY id;
