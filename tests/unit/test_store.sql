-- Tables of the test's own, and statements on them.

-- name: create_items()
CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT, owner, price, space, state);

-- name: create_log()
CREATE TABLE log (value NOT NULL);

-- name: add_item(...)
INSERT INTO item (id, name::text, owner::id, price::optional, space::space, state::load_state)
VALUES (...);

-- name: put_item(...)
INSERT OR REPLACE INTO item (id, name::text) VALUES (...);

-- name: items()
SELECT id, name::text, owner, price::optional, space::space, state::load_state FROM item;

-- name: spoil_item(id, space::text, state)
UPDATE item SET space = :space, state = :state WHERE id = :id;

-- name: log_number(...)
INSERT INTO log (value::real) VALUES (...);

-- name: log_text(...)
INSERT INTO log (value::text) VALUES (...);

-- name: log_count()
INSERT INTO log (value) SELECT count(*) FROM item;
