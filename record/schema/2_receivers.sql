-- Functions that return a pointer, and have no way to drop it, are not to blame for its loss. This
-- is the first call on a stack whose function does anything else with it.
CREATE TABLE receiver (
    stack INTEGER NOT NULL REFERENCES stack,
    is_take INTEGER NOT NULL,                    -- or else it made a block or an object
    giver INTEGER NOT NULL REFERENCES address,   -- where on the stack the search began
    address INTEGER NOT NULL REFERENCES address,
    was_stored INTEGER NOT NULL,                 -- a function in between also keeps a copy
    PRIMARY KEY (stack, is_take, giver)
) WITHOUT ROWID;

-- Where the ways from a receiver are done with the pointer. They tell which inlined function had it.
CREATE TABLE last_use (
    address INTEGER NOT NULL REFERENCES address,
    is_take INTEGER NOT NULL,
    at INTEGER NOT NULL REFERENCES address,
    how TEXT NOT NULL, -- given (stored, released or passed to a call), unused (only read), or
                       -- skipped (a branch with one side that has no use for it)
    PRIMARY KEY (address, is_take, at)
) WITHOUT ROWID;
