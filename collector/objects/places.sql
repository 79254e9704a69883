-- name: add_holder_place
INSERT INTO holder_place VALUES (?, ?, ?, ?, ?);
