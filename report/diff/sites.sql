-- name: modules
SELECT build_id FROM module;
