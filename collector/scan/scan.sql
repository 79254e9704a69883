-- name: scan
INSERT INTO scan (id, process, at_exit, mark, doubt, failure, duration_ns)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: holder
INSERT INTO scan_holder (site, scan, count, bytes, kind, name, stack, path)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: forget_holders
DELETE FROM scan_holder WHERE scan = ?;

-- name: loss
INSERT INTO scan_loss (scan, root_site, site, roots, count, bytes) VALUES (?, ?, ?, ?, ?, ?);
