-- name: put_misuse
INSERT OR REPLACE INTO misuse (id, process, kind, type, key, stack, ended_stack, origin_stack,
                               count, bytes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
