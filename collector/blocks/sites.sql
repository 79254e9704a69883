-- name: put_site(...)
INSERT OR REPLACE INTO site (
    id, process, stack::id, space::space, pool::text, tag::text, kept, live_count, live_bytes,
    total_count, total_bytes, peak_bytes, bytes_at_peak, short_lived, free_stack::id) VALUES (...);

-- name: add_site_change(...)
INSERT INTO site_change (snapshot, site, live_count, live_bytes) VALUES (...);

-- name: add_cohort_change(...)
INSERT INTO cohort_change (snapshot, site, born_epoch, live_count, live_bytes) VALUES (...);
