-- name: put_group(...)
INSERT OR REPLACE INTO memory_group (
    process, space::space, kind::group_kind, name::text, peak_count, peak_bytes, most_in_frame)
VALUES (...);
