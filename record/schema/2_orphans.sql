-- Objects that nothing leads to but a runtime's list of all its objects, as a garbage collector's.
CREATE TABLE scan_orphan (
    scan INTEGER NOT NULL REFERENCES scan,
    site INTEGER NOT NULL REFERENCES site,
    count INTEGER NOT NULL,
    surplus INTEGER NOT NULL, -- their references that no pointer accounts for
    offset INTEGER,           -- of their count in the block, if they have one
    PRIMARY KEY (scan, site)
) WITHOUT ROWID;
