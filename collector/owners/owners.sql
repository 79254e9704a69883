-- name: add_heap_snapshot(...)
INSERT INTO heap_snapshot (
    id, process, moment::heap_moment, mark::text, epoch, time_ns, duration_ns, count, bytes,
    explained_bytes, has_types) VALUES (...);

-- name: add_heap_field(snapshot, id, holder::id, root::root_kind, name::text, function::text,
--                      grip::grip, retained_bytes)
INSERT INTO heap_field (snapshot, id, holder, root, name, function, grip, retained_bytes)
VALUES (:snapshot, :id, :holder, nullif(:root, ROOT_NONE), :name, :function, :grip,
        :retained_bytes);

-- name: add_heap_group(...)
INSERT INTO heap_group (
    snapshot, id, field, type::text, is_storage, site::id, count, bytes, spare_bytes,
    retained_bytes, looks_counted) VALUES (...);

-- name: add_heap_share(...)
INSERT INTO heap_share (snapshot, field, held, count, owns, closes_cycle) VALUES (...);

-- name: forget_heap_shares(snapshot)
DELETE FROM heap_share WHERE snapshot = :snapshot;

-- name: forget_heap_groups(snapshot)
DELETE FROM heap_group WHERE snapshot = :snapshot;

-- name: forget_heap_fields(snapshot)
DELETE FROM heap_field WHERE snapshot = :snapshot;

-- name: forget_heap_snapshot(id)
DELETE FROM heap_snapshot WHERE id = :id;
