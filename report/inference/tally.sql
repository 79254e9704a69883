-- name: balances
SELECT tally, sum(count) FROM balance WHERE type IS ? AND count > 0 GROUP BY tally ORDER BY min(id);

-- name: history
SELECT history FROM object WHERE id = ?;
