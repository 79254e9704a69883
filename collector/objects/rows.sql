-- name: put_object(...)
INSERT OR REPLACE INTO object (
    id, site, name, origin::object_origin, key::text, bytes, gpu_bytes, state::load_state, kept,
    parent::id, born_epoch, born_frame, ended_epoch::optional, ended_frame::optional,
    ended_stack::id, reference_count, most_references, rises, last_rise_frame,
    guessed::holder_guess, held::text, tally::text, history::text, newest_site::id, newest_take)
VALUES (...);

-- name: delete_object(id)
DELETE FROM object WHERE id = :id;
