-- Blocks, folded by the stack that allocated them.

CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    stack INTEGER REFERENCES stack,
    space TEXT NOT NULL CHECK (space IN ('heap', 'mapping', 'pool')),
    pool TEXT,
    tag TEXT,                            -- nested tags are joined with '/'
    kept INTEGER NOT NULL,               -- on purpose
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    total_count INTEGER NOT NULL,
    total_bytes INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,
    short_lived INTEGER NOT NULL,        -- freed before their thread allocated again
    free_stack INTEGER REFERENCES stack  -- of the latest free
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
