-- The run, its processes and what was not seen. Times are nanoseconds since the run began.

CREATE TABLE run (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    version TEXT NOT NULL,
    command TEXT NOT NULL,
    pid INTEGER NOT NULL DEFAULT 0,
    directory TEXT NOT NULL,
    started TEXT NOT NULL,
    duration_ns INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0,
    events INTEGER NOT NULL DEFAULT 0,
    caller_only INTEGER NOT NULL,
    object_sample REAL NOT NULL,        -- 1 if every object was recorded
    heap_sample_bytes INTEGER NOT NULL, -- 0 if every block was recorded
    no_teardown INTEGER NOT NULL
);

-- One row for each program image: an exec starts a new row with the same pid.
CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    parent INTEGER REFERENCES process,
    pid INTEGER NOT NULL,
    forked INTEGER NOT NULL,
    executable TEXT NOT NULL,
    command TEXT NOT NULL,
    started_ns INTEGER NOT NULL,
    ended_ns INTEGER,
    -- 'exit' alone ran its exit handlers. 'unknown' ended without exiting, and nobody saw how.
    ending TEXT NOT NULL, -- running, exit, _exit, exec, signal or unknown
    status INTEGER,                     -- the exit status or the signal
    damaged INTEGER NOT NULL DEFAULT 0, -- events were lost, so its counts prove nothing
    allocations INTEGER NOT NULL DEFAULT 0,
    live_heap_bytes INTEGER NOT NULL DEFAULT 0,
    peak_heap_count INTEGER NOT NULL DEFAULT 0,
    peak_heap_bytes INTEGER NOT NULL DEFAULT 0,
    peak_frame INTEGER NOT NULL DEFAULT 0,
    peak_epoch INTEGER NOT NULL DEFAULT 0
);

-- A gap makes the record incomplete; any other remark is only a note.
CREATE TABLE remark (
    id INTEGER PRIMARY KEY,
    process INTEGER REFERENCES process,
    is_gap INTEGER NOT NULL,
    message TEXT NOT NULL
);

-- Marks, cycles and the end each close an epoch of their process; epochs count from 0.
CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    kind TEXT NOT NULL, -- tick, mark, cycle or end
    name TEXT,
    stack INTEGER REFERENCES stack,
    epoch INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    heap_count INTEGER NOT NULL,
    heap_bytes INTEGER NOT NULL,
    mapped_bytes INTEGER NOT NULL,
    pool_bytes INTEGER NOT NULL
);

-- Frames count from 0, and the one still open at the end has no row. In a long run, ordinary
-- frames share a row.
CREATE TABLE frame (
    process INTEGER NOT NULL REFERENCES process,
    number INTEGER NOT NULL,
    frames INTEGER NOT NULL,            -- how many it sums, from number on
    ended_ns INTEGER NOT NULL,
    loading INTEGER NOT NULL,           -- at any moment of it
    allocations INTEGER NOT NULL,       -- heap blocks
    allocated_bytes INTEGER NOT NULL,
    most_allocations INTEGER NOT NULL,  -- in one of its frames
    pool_allocations INTEGER NOT NULL,
    pool_allocated_bytes INTEGER NOT NULL,
    heap_bytes INTEGER NOT NULL,        -- at its end
    peak_heap_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, number)
) WITHOUT ROWID;

-- Calls that were wrong when they were made, counted for each distinct set of stacks.
-- An evicted-cycle counts instead the resources on a cycle that lasted until their table was freed.
-- A destroyed-early says that what ended at ended_stack was used afterwards and also over-released.
CREATE TABLE misuse (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    kind TEXT NOT NULL,
    type TEXT,                              -- of the first object or pool that it happened to
    key TEXT,
    stack INTEGER REFERENCES stack,         -- the mistake
    ended_stack INTEGER REFERENCES stack,   -- the earlier release, free or destruction
    origin_stack INTEGER REFERENCES stack,  -- the take, allocation or creation
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);
