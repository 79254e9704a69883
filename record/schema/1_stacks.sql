-- Call stacks and their symbols.

CREATE TABLE module (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    build_id TEXT
);

-- Generated code has no module, and its offset is its address.
CREATE TABLE address (
    id INTEGER PRIMARY KEY,
    module INTEGER REFERENCES module,
    offset INTEGER NOT NULL
);

-- Depth 0 is the innermost inlined function. An address inside libtrack has no rows.
CREATE TABLE symbol (
    address INTEGER NOT NULL REFERENCES address,
    depth INTEGER NOT NULL,
    function TEXT,
    file TEXT,
    line INTEGER,
    PRIMARY KEY (address, depth)
) WITHOUT ROWID;

CREATE TABLE stack (
    id INTEGER PRIMARY KEY,
    addresses TEXT NOT NULL -- a JSON array of address ids, innermost first
);

-- Direct calls to a function that has tail calls, and those of its jumps whose target is known.
CREATE TABLE branch (
    address INTEGER PRIMARY KEY REFERENCES address,
    callee TEXT NOT NULL
);

-- The jumps by which the callee of a branch may leave the stack. Readers put its frame back.
CREATE TABLE tail_call (
    address INTEGER NOT NULL REFERENCES branch,
    jump INTEGER NOT NULL REFERENCES address,
    allocates INTEGER NOT NULL -- it goes to malloc or the like
);
