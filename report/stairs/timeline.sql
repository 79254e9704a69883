-- name: marks
SELECT process, name, id, epoch, time_ns, frame, stack, id IN thinned_snapshot
FROM snapshot WHERE kind = 'cycle' ORDER BY process, name, id;

-- name: windows
SELECT w.process, w.left_out, f.value
FROM window_set w, json_each(w.frames) f ORDER BY w.process, f.key;
