-- name: keys
SELECT id, key FROM object WHERE key IS NOT NULL;

-- name: with_key
SELECT id FROM object WHERE key = ?;

-- name: asset_keys
SELECT DISTINCT key FROM asset;
