-- name: add_receiver(...)
INSERT OR REPLACE INTO receiver (stack, is_take, giver, address, was_stored) VALUES (...);

-- name: add_last_use(...)
INSERT OR IGNORE INTO last_use (address, is_take, at, how::custody_end) VALUES (...);
