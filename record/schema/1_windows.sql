-- The windows that stand in for cycles in a process that marks fewer than four of one name. They
-- count from 1, are equal in frames or else in troughs of memory, and stop before the teardown.

CREATE TABLE window_set (
    process INTEGER PRIMARY KEY REFERENCES process,
    frames TEXT NOT NULL,      -- JSON: the frame at which each window ends
    left_out INTEGER NOT NULL  -- sites of a large process that are missing below, or were paused
);

-- What outlived its window, for sites that kept something from the later half of the windows.
-- Of objects and references, the newest is counted as the one that ended.
CREATE TABLE window_cohort (
    process INTEGER NOT NULL REFERENCES process,
    site INTEGER NOT NULL,
    is_object_site INTEGER NOT NULL,
    born INTEGER NOT NULL,
    ended INTEGER NOT NULL,    -- one past the last window if it outlived them all
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    gpu_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, site, is_object_site, born, ended)
) WITHOUT ROWID;
