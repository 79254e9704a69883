-- name: forced_holdings(object)
SELECT held, site, key::text, bytes FROM forced_holding WHERE object = :object;
