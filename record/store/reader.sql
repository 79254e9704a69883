-- name: begin_reading
PRAGMA cache_size = -65536;
PRAGMA temp_store = MEMORY;
BEGIN;

-- name: keep_index_private
PRAGMA locking_mode = EXCLUSIVE;

-- name: finished()
SELECT finished FROM run;

-- name: running_pids()
SELECT pid FROM run UNION SELECT pid FROM process WHERE ending = ENDING_RUNNING;
