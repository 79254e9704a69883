-- name: internals
SELECT pattern, role = 'internal library' FROM probe_pattern WHERE role GLOB 'internal *';

-- name: kept_stacks
SELECT stack FROM probed_survivor WHERE process = ? AND type = ? ORDER BY stack;

-- name: pinned_types
SELECT pinned FROM probed_pin WHERE process = ? AND type = ?;
