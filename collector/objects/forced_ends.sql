-- name: add_holding(...)
INSERT OR IGNORE INTO forced_holding (object, held, site, key::text, bytes) VALUES (...);

-- name: delete_holdings(object)
DELETE FROM forced_holding WHERE object = :object;
