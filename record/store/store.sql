-- name: commit()
COMMIT;

-- name: rollback
ROLLBACK;

-- name: set_up_draft
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;

-- name: set_up_recording
-- The log protects the record from a dying collector. Nothing is synced: a run can be repeated
-- after a power cut, and a slow disk must not stall the program.
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
PRAGMA cache_size = -16384;
PRAGMA secure_delete = OFF;
PRAGMA temp_store = MEMORY;
-- Only once it has opened the log does SQLite remove it in the end.
PRAGMA user_version;

-- name: empty_log
PRAGMA wal_checkpoint(TRUNCATE);

-- name: drop_log
PRAGMA synchronous = OFF;
PRAGMA journal_mode = DELETE;
