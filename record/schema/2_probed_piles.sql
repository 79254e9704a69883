-- Many handles of one site that the program did not free itself, but left to their owner.
CREATE TABLE probed_pile (
    process INTEGER NOT NULL REFERENCES process,
    stack INTEGER NOT NULL,
    type TEXT NOT NULL,
    tag TEXT,
    count INTEGER NOT NULL -- the most that ended at once
);
