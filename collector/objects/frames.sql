-- name: add_object_frame(...)
INSERT INTO object_frame (
    process, number, frames, created, created_bytes, loads, destroyed, destroyed_bytes, unloads,
    live_count, live_bytes, peak_bytes) VALUES (...);

-- name: add_object_frame_source(...)
INSERT INTO object_frame_source (
    process, number, action::frame_action, stack::id, type::text, count, bytes, key::text)
VALUES (...);
