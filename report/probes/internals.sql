-- name: internals
SELECT pattern, role = 'internal library' FROM probe_pattern WHERE role <> 'wrapper';
