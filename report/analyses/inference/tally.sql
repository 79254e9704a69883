-- name: balances(type::text)
SELECT tally::text, sum(count) AS count FROM balance WHERE type IS :type AND count > 0
GROUP BY tally ORDER BY min(id);

-- name: history(id)
SELECT history::text FROM object WHERE id = :id;

-- name: creation_stacks()
SELECT DISTINCT stack FROM object_site WHERE counts = COUNTS_OBJECTS AND stack NOT NULL;
