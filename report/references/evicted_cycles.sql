-- name: cycles
SELECT process, type, stack, ended_stack, origin_stack, count, bytes
FROM misuse WHERE kind = 'evicted-cycle' ORDER BY id;
