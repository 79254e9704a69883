-- name: rates
SELECT asset, stack, brief_most, brief_frame, run_most, run_frame, run_frames, busy_frames, takes
FROM take_rate WHERE asset BETWEEN ? AND ? ORDER BY asset, stack;
