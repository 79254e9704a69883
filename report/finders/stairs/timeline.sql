-- name: marks()
SELECT process, name::text, id, epoch, time_ns, frame, stack, id IN thinned_snapshot AS is_thinned
FROM snapshot WHERE kind = SNAPSHOT_CYCLE ORDER BY process, name, id;

-- name: windows()
SELECT cut.process, clock::window_clock, duration_ns, left_out, part.value AS number,
       json_extract(frames, '$[' || max(part.value - 1, 0) || ']') AS frame,
       iif(is_object_site, (SELECT stack FROM object_site WHERE id = cut.site),
           (SELECT stack FROM site WHERE id = cut.site)) AS landmark
FROM window_cut cut JOIN window_set USING (process), json_each(cut.ends) part
ORDER BY cut.process, clock, part.key;
