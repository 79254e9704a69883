-- name: scan
INSERT INTO scan (id, process, at_exit, mark, doubt, failure, duration_ns)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: forget_holders
DELETE FROM scan_holder WHERE scan = ?;
