-- What the reachability scans found. docs/reachability.md says when one is made.

CREATE TABLE scan (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    at_exit INTEGER NOT NULL,
    mark TEXT,                -- the name of the mark or cycle, unless at_exit
    doubt TEXT,               -- why reached blocks may look lost; NULL if they cannot
    failure TEXT,             -- why nothing was scanned; NULL if all was
    duration_ns INTEGER NOT NULL
);

CREATE INDEX scan_by_process ON scan (process);

-- The lost blocks of one site that hang from the lost roots of another, or are those roots.
CREATE TABLE scan_loss (
    scan INTEGER NOT NULL REFERENCES scan,
    root_site INTEGER NOT NULL REFERENCES site,
    site INTEGER NOT NULL REFERENCES site,
    roots INTEGER NOT NULL, -- how many of the blocks are roots
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (scan, root_site, site)
) WITHOUT ROWID;

-- What holds the most bytes of a site. Of a process's scans at marks, only the latest has rows.
CREATE TABLE scan_holder (
    site INTEGER NOT NULL REFERENCES site,
    scan INTEGER NOT NULL REFERENCES scan,
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    kind TEXT NOT NULL, -- global, module, thread, mapping, kept, runtime or parent
    name TEXT,                      -- of the variable, thread or file
    stack INTEGER REFERENCES stack, -- that made the mapping
    path TEXT NOT NULL,             -- JSON: the stacks that allocated the blocks in between, from
                                    -- the root on; 0 stands for several that are left out
    PRIMARY KEY (site, scan)
) WITHOUT ROWID;
