-- The present state of each asset, and who holds one.

-- name: resources()
-- With one max(), SQLite takes the other columns from the row that has it. A stay past the limits
-- on history has no row; only then are the objects read for their state.
WITH late AS MATERIALIZED (
    SELECT s.process, s.type, o.key, min(o.state) AS state
    FROM (SELECT 1 FROM asset WHERE loads > residencies AND live_copies > 0 LIMIT 1)
    CROSS JOIN object o CROSS JOIN object_site s ON s.id = o.site
    WHERE o.key IS NOT NULL AND o.ended_epoch IS NULL GROUP BY 1, 2, 3)
SELECT a.id, a.key::text, a.type::text, a.bytes + a.gpu_bytes AS bytes, a.live_copies, a.reloads,
       coalesce(r.state, late.state, STATE_READY) AS state::load_state, r.reuses,
       r.released_frame IS NOT NULL AS is_unreferenced
FROM asset a
LEFT JOIN (SELECT asset, state, reuses, released_frame, max(id) FROM residency
           WHERE unloaded_ns IS NULL GROUP BY asset) r ON r.asset = a.id
LEFT JOIN late ON late.key = a.key AND late.process = a.process AND late.type IS a.type;

-- name: holders(asset)
SELECT sum(h.count) AS count, h.stack, h.holder_dead, holder_site.type::text, holder.key::text,
       h.place::text, h.place_name::text, h.place_stack
FROM asset a
CROSS JOIN object o ON o.key = a.key AND o.ended_epoch IS NULL
CROSS JOIN object_site s ON s.id = o.site AND s.process = a.process AND s.type IS a.type
CROSS JOIN held_references h ON h.object = o.id
LEFT JOIN object holder ON holder.id = h.holder
LEFT JOIN object_site holder_site ON holder_site.id = holder.site
WHERE a.id = :asset
GROUP BY 2, 3, 4, 5, 6, 7, 8 ORDER BY 1 DESC, 2;
