-- What the run's probes say about functions and libraries, as shell patterns.
CREATE TABLE probe_pattern (
    -- A 'wrapper' is never a site. What is allocated under the other two is a library's own.
    role TEXT NOT NULL CHECK (role IN ('wrapper', 'internal function', 'internal library')),
    pattern TEXT NOT NULL,
    PRIMARY KEY (role, pattern)
) WITHOUT ROWID;
