-- name: sources()
SELECT id, process, counts::site_counts, type::text, tag::text, stack, end_stack, block_stack, kept,
       total_count, late, guessed, live_count
FROM object_site ORDER BY id;

-- name: places()
SELECT id, kind::place_kind, name::text, allocated_stack, freed_stack FROM holder_place;

-- name: last_frames()
SELECT process, max(frame) AS frame FROM snapshot GROUP BY process;

-- name: objects()
SELECT id, site, origin::object_origin, bytes + gpu_bytes AS bytes, state::load_state, kept, parent,
       ended_epoch::optional, ended_stack, most_references, rises, last_rise_frame,
       guessed::holder_guess, newest_site, newest_take, held::text, tally::text
FROM object ORDER BY id;

-- name: objects_at_mark(process, epoch) like objects
SELECT o.id, site, origin, bytes + gpu_bytes AS bytes, state, o.kept, parent, ended_epoch,
       ended_stack, most_references, rises, last_rise_frame, o.guessed, newest_site, newest_take,
       coalesce(o.held, '') || coalesce(past.held, '') AS held
FROM object o
JOIN object_site s ON s.id = o.site
LEFT JOIN (SELECT object, group_concat(held) AS held FROM past_reference GROUP BY object) past
    ON past.object = o.id
WHERE s.process = :process AND o.born_epoch <= :epoch
ORDER BY o.id;
