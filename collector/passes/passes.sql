-- name: holder(...)
INSERT INTO scan_holder (
    site, scan, count, bytes, kind::root_kind, name::text, stack::id, path::text) VALUES (...);

-- name: loss(...)
INSERT INTO scan_loss (scan, root_site, site, roots, count, bytes) VALUES (...);
