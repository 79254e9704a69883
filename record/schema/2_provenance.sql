-- How a program was started with TRACK_OUTPUT, so that a rerun of it can replace this record.
-- The digests are keyed by the boot's random id, which is not stored, so they give away no secret.
CREATE TABLE provenance (
    boot TEXT NOT NULL,
    job TEXT NOT NULL,       -- its process group
    arguments TEXT NOT NULL, -- with its path and working folder
    inputs TEXT NOT NULL,    -- its environment, and the file on its standard input
    inode INTEGER NOT NULL   -- of the record; a copy that someone saved has another
);
