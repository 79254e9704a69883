-- name: site_at(offset)
SELECT site.id, live_count, live_bytes, total_count, total_bytes
FROM site JOIN stack ON stack.id = stack JOIN address ON address.id = addresses ->> 0
WHERE offset = :offset;

-- name: last_change(site, born_epoch)
SELECT live_bytes, max(snapshot) AS snapshot
FROM cohort_change WHERE site = :site AND born_epoch = :born_epoch;

-- name: marks()
SELECT heap_bytes FROM snapshot WHERE kind = SNAPSHOT_MARK ORDER BY id;
