-- name: put_misuse(...)
INSERT OR REPLACE INTO misuse (
    id, process, kind::misuse_kind, type::text, key::text, stack::id, ended_stack::id,
    origin_stack::id, count, bytes) VALUES (...);
