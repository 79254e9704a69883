-- Exact extremes of the groups that budgets name; sums of sites' peaks would overstate them.
-- A tag includes the tags nested in it.
CREATE TABLE memory_group (
    process INTEGER NOT NULL REFERENCES process,
    space TEXT NOT NULL, -- heap, mapping, pool or objects
    kind TEXT NOT NULL, -- all, tag, pool or type; the heap has no 'all'
    name TEXT NOT NULL,
    peak_count INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,         -- GPU bytes included
    most_in_frame INTEGER NOT NULL,      -- births in one ended frame, outside frame 0 and loading
    PRIMARY KEY (process, space, kind, name)
) WITHOUT ROWID;
