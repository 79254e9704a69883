-- name: holder
INSERT INTO scan_holder (site, scan, count, bytes, kind, name, stack, path)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: loss
INSERT INTO scan_loss (scan, root_site, site, roots, count, bytes) VALUES (?, ?, ?, ?, ?, ?);
