-- name: any_busy
SELECT 1 FROM take_rate WHERE asset BETWEEN ? AND ? AND most > 0 LIMIT 1;

-- name: rates
SELECT asset, stack, brief_most, brief_frame, run_most, run_frame, run_frames, busy_frames, takes,
       most, most_frame
FROM take_rate WHERE asset BETWEEN ? AND ? ORDER BY asset, stack;
