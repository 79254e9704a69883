-- name: put_take_rate(...)
INSERT OR REPLACE INTO take_rate (
    asset, stack, most, most_frame, brief_most, brief_frame, run_most, run_frame, run_frames,
    busy_frames, takes) VALUES (...);
