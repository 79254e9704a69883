-- name: fields(snapshot)
SELECT id, holder, coalesce(root, 'none') AS root::root_kind, name::text, function::text,
       grip::grip, retained_bytes
FROM heap_field WHERE snapshot = :snapshot ORDER BY id;

-- name: groups(snapshot)
SELECT heap_group.id AS id, field, type::text, is_storage, site, stack, count, bytes, retained_bytes,
       looks_counted
FROM heap_group LEFT JOIN site ON site.id = heap_group.site
WHERE snapshot = :snapshot ORDER BY heap_group.id;

-- name: shares(snapshot)
-- Each goes to the front of its list, so the most telling come last.
SELECT field, held, count, owns, closes_cycle
FROM heap_share WHERE snapshot = :snapshot ORDER BY owns, count, field DESC;
