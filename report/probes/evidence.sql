-- name: internals
SELECT pattern, role <> 'internal function', role = 'library' FROM probe_pattern WHERE role <> 'wrapper';

-- name: kept_stacks
SELECT stack FROM probed_survivor WHERE process = ? AND type = ? ORDER BY stack;

-- name: pinned_types
SELECT pinned FROM probed_pin WHERE process = ? AND type = ?;
