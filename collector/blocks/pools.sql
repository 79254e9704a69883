-- name: put_pool(...)
INSERT OR REPLACE INTO pool (
    id, process, name::text, instances, live_count, live_bytes, total_count, resets, peak_count,
    peak_bytes, peak_frame, rises) VALUES (...);
