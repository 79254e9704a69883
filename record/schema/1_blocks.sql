-- Blocks, folded by the stack that allocated them. A realloc frees one block and allocates another.

-- The pools of one process that share a name: the key or type of the pool's object, if it is one.
CREATE TABLE pool (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    name TEXT,
    instances INTEGER NOT NULL,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    total_count INTEGER NOT NULL,
    resets INTEGER NOT NULL,
    peak_count INTEGER NOT NULL,         -- of any one instance
    peak_bytes INTEGER NOT NULL,
    peak_frame INTEGER NOT NULL,         -- when peak_bytes last rose
    rises INTEGER NOT NULL               -- frames or epochs in which it rose
);

CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    stack INTEGER REFERENCES stack,
    space TEXT NOT NULL, -- heap, mapping or pool
    pool TEXT,                           -- the pool's name
    tag TEXT,                            -- nested tags are joined with '/'
    kept INTEGER NOT NULL,               -- on purpose
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    total_count INTEGER NOT NULL,
    total_bytes INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,
    bytes_at_peak INTEGER NOT NULL,      -- when the process's heap was at its peak
    short_lived INTEGER NOT NULL,        -- freed before their thread allocated again
    free_stack INTEGER REFERENCES stack  -- of the latest free; may be left out for an idle site
);

-- A row only where the site changed since the process's previous snapshot.
CREATE TABLE site_change (
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    site INTEGER NOT NULL REFERENCES site,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    PRIMARY KEY (snapshot, site)
) WITHOUT ROWID;

-- The blocks of a site that were born in one epoch, at each snapshot that closes an epoch in
-- which their number changed.
CREATE TABLE cohort_change (
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    site INTEGER NOT NULL REFERENCES site,
    born_epoch INTEGER NOT NULL,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    PRIMARY KEY (snapshot, site, born_epoch)
) WITHOUT ROWID;

-- The main sources of heap and pool blocks in each frame that allocated more than was usual.
CREATE TABLE frame_source (
    process INTEGER NOT NULL REFERENCES process,
    number INTEGER NOT NULL,
    site INTEGER NOT NULL REFERENCES site,
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (process, number, site)
) WITHOUT ROWID;
