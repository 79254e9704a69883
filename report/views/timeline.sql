-- name: frames
-- With one max(), SQLite takes the other columns from the row that has it.
SELECT ended_ns, number, max(peak_heap_bytes), sum(frames)
FROM frame WHERE process = ? GROUP BY ended_ns / ? ORDER BY 1;
