-- What only an object kept alive when it was destroyed with references still on it. Its destructor
-- then let go of them, so the end of the run does not show them.
CREATE TABLE forced_holding (
    object INTEGER NOT NULL, -- it has rows for as long as those references have not come back
    held INTEGER NOT NULL,   -- an object, which need not have a row
    site INTEGER NOT NULL REFERENCES object_site,
    key TEXT,
    bytes INTEGER NOT NULL,  -- with those on the GPU
    PRIMARY KEY (object, held)
) WITHOUT ROWID;
