-- The heap's peak, frame by frame.

-- name: frames
-- At most ?2 rows. With one max(), SQLite takes the other columns from the row that has it.
SELECT ended_ns, number + frames, max(peak_heap_bytes), sum(frames)
FROM frame WHERE process = ?1
GROUP BY number / (SELECT max(number) / ?2 + 1 FROM frame WHERE process = ?1) ORDER BY 2;
