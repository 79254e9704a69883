-- name: holder(...)
INSERT INTO scan_holder (
    site, scan, count, bytes, kind::root_kind, name::text, stack::id, path::text) VALUES (...);

-- name: loss(...)
INSERT INTO scan_loss (scan, root_site, site, roots, count, bytes, in_cycle) VALUES (...);

-- name: stray(scan, site, roots, bytes)
INSERT INTO scan_stray (scan, site, roots, bytes) VALUES (:scan, :site, :roots, :bytes)
ON CONFLICT DO UPDATE SET roots = roots + excluded.roots, bytes = bytes + excluded.bytes;

-- name: behind_loss(...)
INSERT INTO scan_behind_loss (scan, holder_stack, site, count, bytes) VALUES (...);
