-- What the run's probes say about functions and libraries, as shell patterns.
CREATE TABLE probe_pattern (
    -- A 'wrapper' is never a site. What is allocated under an internal one is a library's own.
    -- A 'library' is a system library in which a probe follows counted objects.
    role TEXT NOT NULL, -- wrapper, internal function, internal library or library
    pattern TEXT NOT NULL,
    PRIMARY KEY (role, pattern)
) WITHOUT ROWID;

-- The types of the probed objects that were alive at a process's exit.
CREATE TABLE probed_survivor (
    process INTEGER NOT NULL REFERENCES process,
    type TEXT NOT NULL,
    -- The allocation of a heap block that a leak of this type keeps. The row with 0 says that
    -- its holders, if it can have any, were searched for in memory, so that none has to be presumed.
    stack INTEGER NOT NULL,
    PRIMARY KEY (process, type, stack)
) WITHOUT ROWID;

-- The types that leaked objects of a type hold references on.
CREATE TABLE probed_pin (
    process INTEGER NOT NULL REFERENCES process,
    type TEXT NOT NULL,
    pinned TEXT NOT NULL,
    PRIMARY KEY (process, type, pinned)
) WITHOUT ROWID;
