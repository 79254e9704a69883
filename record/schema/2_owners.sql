-- Who owns the heap at a few moments of each process, as a tree in which fields and groups
-- alternate: a field holds groups of like blocks, and a group has fields. No contents are stored.
-- The ids of fields and of groups each count from 1 in a snapshot, and a holder's is below those of
-- the groups that it holds. Small groups may be left out, with all that hangs from them.

CREATE TABLE heap_snapshot (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    moment TEXT NOT NULL,             -- mark, growth, exit (before its handlers) or end
    mark TEXT,                        -- the name of the mark or cycle
    epoch INTEGER NOT NULL,           -- that the mark closed, or else the one that was open
    time_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL DEFAULT 0, -- of typing and folding, beside the program
    count INTEGER NOT NULL,           -- of all live blocks
    bytes INTEGER NOT NULL,
    explained_bytes INTEGER NOT NULL, -- in blocks that have a type, or that a named field holds
    has_types INTEGER NOT NULL        -- some module has debug information
);

CREATE TABLE heap_field (
    snapshot INTEGER NOT NULL REFERENCES heap_snapshot,
    id INTEGER NOT NULL,
    holder INTEGER,                  -- a group; NULL for a root
    root TEXT,                       -- its kind, as in scan_holder, or local, lost or cycle
    -- Of a root: the variable, module, thread or file. Otherwise what C would write after the
    -- holder, as in '.bus.handlers[]'; '' if that is nothing, and NULL if it is unknown.
    name TEXT,
    function TEXT,                   -- that has the local variable
    grip TEXT NOT NULL,              -- strong, raw, unknown or weak
    retained_bytes INTEGER NOT NULL, -- what would be freed if it let go
    PRIMARY KEY (snapshot, id)
) WITHOUT ROWID;

-- The blocks of one type and site that a field holds. Those further along a list or tree are in the
-- group of the first that was reached by the same member. A variable is a group without blocks.
CREATE TABLE heap_group (
    snapshot INTEGER NOT NULL REFERENCES heap_snapshot,
    id INTEGER NOT NULL,
    field INTEGER NOT NULL,
    type TEXT,
    is_storage INTEGER NOT NULL,     -- a container's buffers or nodes; the type is its elements'
    site INTEGER REFERENCES site,    -- NULL for a variable, and for blocks from before a fork
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    spare_bytes INTEGER NOT NULL DEFAULT 0, -- of those, past the ends of vectors
    retained_bytes INTEGER NOT NULL, -- with all that only these blocks keep
    looks_counted INTEGER NOT NULL DEFAULT 0, -- its type has a member that is named like a count
    PRIMARY KEY (snapshot, id)
) WITHOUT ROWID;

-- A field that also points at blocks of a group which the tree has elsewhere.
CREATE TABLE heap_share (
    snapshot INTEGER NOT NULL REFERENCES heap_snapshot,
    field INTEGER NOT NULL,
    held INTEGER NOT NULL,
    count INTEGER NOT NULL,        -- of pointers
    owns INTEGER NOT NULL,         -- it keeps them alive too; otherwise it is weak, or only looks on
    closes_cycle INTEGER NOT NULL, -- it leads back to the block at which a cycle's root starts
    PRIMARY KEY (snapshot, field, held)
) WITHOUT ROWID;
