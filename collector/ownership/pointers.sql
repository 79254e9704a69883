-- name: add_object_pointer(...)
INSERT INTO object_pointer (holder, object) VALUES (...);
