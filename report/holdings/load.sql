-- name: sources
SELECT id, process, CASE counts WHEN 'objects' THEN 0 WHEN 'references' THEN 1 ELSE 2 END, type,
       tag, stack, end_stack, block_stack, kept, total_count, late, guessed, live_count
FROM object_site ORDER BY id;

-- name: places
SELECT id, kind, name, allocated_stack, freed_stack FROM holder_place;

-- name: last_frames
SELECT process, max(frame) FROM snapshot GROUP BY process;

-- name: objects
SELECT id, site, origin, bytes + gpu_bytes, state, kept, parent, ended_epoch, ended_stack,
       most_references, rises, last_rise_frame, guessed, newest_site, newest_take, held, tally
FROM object ORDER BY id;

-- name: objects_at_mark
SELECT o.id, site, origin, bytes + gpu_bytes, state, o.kept, parent, ended_epoch, ended_stack,
       most_references, rises, last_rise_frame, o.guessed, newest_site, newest_take,
       coalesce(o.held, '') || coalesce(past.held, ''), NULL
FROM object o
JOIN object_site s ON s.id = o.site
LEFT JOIN (SELECT object, group_concat(held) AS held FROM past_reference GROUP BY object) past
    ON past.object = o.id
WHERE s.process = ? AND o.born_epoch <= ?
ORDER BY o.id;
