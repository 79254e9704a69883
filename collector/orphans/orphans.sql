-- name: add_orphans(...)
INSERT INTO scan_orphan (scan, site, count, surplus, offset::optional) VALUES (...);
