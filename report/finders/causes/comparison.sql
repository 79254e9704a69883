-- name: site_bytes(snapshot, sites::text)
SELECT coalesce(sum(min(bytes, 1 << 40)), 0) AS bytes FROM heap_group
WHERE snapshot = :snapshot AND site IN (SELECT value FROM json_each(:sites));
