-- name: any_busy(first, last)
SELECT 1 AS found FROM take_rate WHERE asset BETWEEN :first AND :last AND most > 0 LIMIT 1;

-- name: rates(first, last)
SELECT asset, stack, brief_most, brief_frame, run_most, run_frame, run_frames, busy_frames, takes,
       most, most_frame
FROM take_rate WHERE asset BETWEEN :first AND :last ORDER BY asset, stack;
