-- A survey of the words in heap blocks that go up and down by small steps, as counts do.

CREATE TABLE changed_word (
    site INTEGER NOT NULL REFERENCES site,
    offset INTEGER NOT NULL,
    shift INTEGER NOT NULL,       -- of a bit-field
    least_bytes INTEGER NOT NULL, -- of its blocks
    most_bytes INTEGER NOT NULL,
    ups INTEGER NOT NULL,
    downs INTEGER NOT NULL,
    least INTEGER NOT NULL,       -- of its values
    most INTEGER NOT NULL,
    freed INTEGER NOT NULL,       -- blocks in which it had been changed
    freed_high INTEGER NOT NULL,  -- those of them in which it was above 1
    revived INTEGER NOT NULL,     -- how often it rose again from 0
    PRIMARY KEY (site, offset, shift)
) WITHOUT ROWID;

CREATE TABLE word_changer (
    site INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    function TEXT NOT NULL, -- the innermost, without template arguments
    PRIMARY KEY (site, offset, function)
) WITHOUT ROWID;
