-- name: modules()
SELECT build_id::text FROM module;
