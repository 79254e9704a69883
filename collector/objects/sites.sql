-- name: put_object_site(...)
INSERT OR REPLACE INTO object_site (
    id, process, counts::site_counts, type::text, stack::id, tag::text, kept, live_count,
    live_bytes, live_gpu_bytes, total_count, peak_count, peak_bytes, end_stack::id, late, guessed,
    block_stack::id) VALUES (...);

-- name: add_object_site_change(...)
INSERT INTO object_site_change (snapshot, site, live_count, live_bytes, live_gpu_bytes)
VALUES (...);

-- name: add_object_cohort_change(...)
INSERT INTO object_cohort_change (
    snapshot, site, born_epoch, live_count, live_bytes, live_gpu_bytes) VALUES (...);
