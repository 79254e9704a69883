-- name: marks
SELECT process, epoch FROM snapshot WHERE kind IN ('mark', 'cycle') AND name = ? ORDER BY id;

-- name: mark_names
SELECT group_concat(name, ', ')
FROM (SELECT name FROM snapshot WHERE kind IN ('mark', 'cycle') GROUP BY name ORDER BY min(id)
      LIMIT 10);

-- name: keys
SELECT id, key FROM object WHERE key IS NOT NULL;

-- name: with_key
SELECT id FROM object WHERE key = ?;

-- name: asset_keys
SELECT DISTINCT key FROM asset;
