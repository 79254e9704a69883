-- name: add_holder_place(...)
INSERT INTO holder_place (id, kind::place_kind, name::text, allocated_stack::id, freed_stack::id)
VALUES (...);
