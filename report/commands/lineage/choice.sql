-- name: keys()
SELECT id, key::text FROM object WHERE key IS NOT NULL;

-- name: with_key(key::text)
SELECT id FROM object WHERE key = :key;

-- name: asset_keys()
SELECT DISTINCT key::text FROM asset;
