-- name: insert_pattern(...)
INSERT OR IGNORE INTO probe_pattern (role::pattern_role, pattern::text) VALUES (...);

-- name: insert_probe(...)
INSERT OR IGNORE INTO probe (name::text) VALUES (...);

-- name: insert_pile(...)
INSERT INTO probed_pile (process, stack, type::text, tag::text, count) VALUES (...);
