-- name: version
PRAGMA user_version;

-- name: begin_migration
SAVEPOINT migration;

-- name: end_migration
-- Pragmas take no parameters, so the two numbers are formatted in.
PRAGMA application_id = %d;
PRAGMA user_version = %d;
RELEASE migration;
