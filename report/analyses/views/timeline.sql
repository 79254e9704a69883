-- The processes to choose from, and the heap's peak frame by frame.

-- name: weighty_processes(duration_ns)
-- By size times lifetime, so that neither a brief helper nor an idle wrapper comes first.
SELECT id FROM process
ORDER BY (peak_heap_bytes + 1.0) * (coalesce(ended_ns, :duration_ns) - started_ns) DESC, id;

-- name: frames(process, limit)
-- At most :limit rows. With one max(), SQLite takes the other columns from the row that has it.
SELECT ended_ns, number + frames AS end_frame, max(peak_heap_bytes) AS peak_bytes,
       sum(frames) AS frame_count
FROM frame WHERE process = :process
GROUP BY number / (SELECT max(number) / :limit + 1 FROM frame WHERE process = :process) ORDER BY 2;
