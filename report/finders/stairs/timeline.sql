-- name: marks()
SELECT process, name::text, id, epoch, time_ns, frame, stack, id IN thinned_snapshot AS is_thinned
FROM snapshot WHERE kind = SNAPSHOT_CYCLE ORDER BY process, name, id;

-- name: windows()
SELECT w.process, w.left_out, f.value AS frame
FROM window_set w, json_each(w.frames) f ORDER BY w.process, f.key;
