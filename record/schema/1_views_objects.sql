-- The views on objects and references that docs/record.md describes.

CREATE VIEW objects AS
SELECT o.id, s.process, s.type, o.key, o.bytes, o.gpu_bytes,
       CASE WHEN o.ended_epoch IS NOT NULL OR o.state = 0 THEN 'unloaded'
           WHEN o.state = 1 THEN 'queued' WHEN o.state = 2 THEN 'reading'
           WHEN o.state = 3 THEN 'processing' WHEN o.state = 4 THEN 'ready'
           WHEN o.state = 5 THEN 'failed' ELSE 'idle'
       END AS state,
       o.ended_epoch IS NULL AS alive, o.kept, s.tag, o.parent, o.reference_count,
       s.stack AS created_stack, o.born_frame AS created_frame,
       o.ended_stack AS destroyed_stack, o.ended_frame AS destroyed_frame
FROM object o JOIN object_site s ON s.id = o.site
WHERE o.origin <> 2;

CREATE VIEW held_references AS
SELECT o.id AS object, json_extract(r.value, '$[1]') AS count,
       CASE WHEN s.counts <> 'anonymous' THEN s.stack END AS stack,
       nullif(json_extract(r.value, '$[4]'), 0) AS holder,
       p.kind AS place, p.name AS place_name, p.allocated_stack AS place_stack,
       coalesce(json_extract(r.value, '$[7]'), 0) > 0 AS holder_dead
FROM object o, json_each(o.held) r
JOIN object_site s ON s.id = json_extract(r.value, '$[0]')
LEFT JOIN holder_place p ON p.id = json_extract(r.value, '$[5]');

CREATE VIEW object_calls AS
SELECT o.id AS object, h.key AS position,
       CASE json_extract(h.value, '$[0]') WHEN 0 THEN 'take' WHEN 1 THEN 'release' ELSE 'move'
       END AS action,
       nullif(json_extract(h.value, '$[1]'), 0) AS stack, json_extract(h.value, '$[2]') AS frame
FROM object o, json_each(o.history) h;

CREATE VIEW asset_loads AS
SELECT a.process, a.type, a.key, r.bytes, r.gpu_bytes, r.failure,
       r.loaded_ns, r.loaded_frame, r.load_stack AS loaded_stack,
       r.release_stack AS released_stack,
       r.unloaded_ns, r.unloaded_frame, r.unload_stack AS unloaded_stack
FROM residency r JOIN asset a ON a.id = r.asset;
