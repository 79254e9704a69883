-- So many of the first frames were ended by buffer swaps, before the program marked one.
ALTER TABLE process ADD COLUMN swaps INTEGER NOT NULL DEFAULT 0;

-- A process's windows are now the pieces of several ways to cut its run.
CREATE TABLE window_cut (
    process INTEGER NOT NULL REFERENCES process,
    clock TEXT NOT NULL,       -- 'troughs', 'frames', 'time', 'cycles' or 'after-start'
    ends TEXT NOT NULL,        -- JSON: the window that ends each part; an idle part repeats one
    duration_ns INTEGER,       -- from the end of the first part on; null if they take unequal times
    site INTEGER,              -- of cycles: it makes something as each begins
    is_object_site INTEGER,
    PRIMARY KEY (process, clock)
) WITHOUT ROWID;

INSERT INTO window_cut (process, clock, ends)
SELECT process, iif(json_extract(frames, '$[#-1]') > 0, 'frames', 'troughs'),
       (SELECT json_group_array(key + 1) FROM json_each(frames))
FROM window_set;
