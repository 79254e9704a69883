-- name: add_fragmentation(...)
INSERT INTO fragmentation (
    id, process, time_ns, at_end, resident_bytes, used_bytes, free_bytes, empty_bytes) VALUES (...);

-- name: add_pin(...)
INSERT INTO pin (fragmentation, site, live_count, live_bytes, holes, bytes, scattered_bytes)
VALUES (...);
