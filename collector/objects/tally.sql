-- name: put_balance(...)
INSERT OR REPLACE INTO balance (id, process, type::text, tally::text, count) VALUES (...);
