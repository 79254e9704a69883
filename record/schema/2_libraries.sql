-- Evidence on whether lost blocks are the program's or a library's own.

-- Lost blocks that a module kept in a way which the scan does not follow.
CREATE TABLE scan_hidden (
    scan INTEGER NOT NULL REFERENCES scan,
    site INTEGER NOT NULL REFERENCES site,
    -- 'unloaded': its variables led to them until then. 'offset': one of its blocks holds the
    -- distance to them.
    how TEXT NOT NULL,
    module INTEGER NOT NULL REFERENCES module,
    count INTEGER NOT NULL,
    unloads INTEGER NOT NULL, -- of that module in the process
    PRIMARY KEY (scan, site)
) WITHOUT ROWID;

-- What the machine code says about calls into another module, on the stacks of lost blocks.
CREATE TABLE library_call (
    stack INTEGER NOT NULL REFERENCES stack,
    position INTEGER NOT NULL,         -- of the call among the stack's addresses
    caller INTEGER NOT NULL REFERENCES module,
    callee INTEGER REFERENCES address, -- its start; it is not on the stack if it left by a jump
    keeps_result INTEGER NOT NULL,     -- the caller may use the result as a pointer
    takes_pointer INTEGER NOT NULL,    -- the callee may use an argument as one
    PRIMARY KEY (stack, position)
) WITHOUT ROWID;
