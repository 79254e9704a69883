-- Mappings and pool blocks that no pointer reaches, under the site of those from which the others
-- hang. Unlike heap blocks they need not be lost, since they may be addressed by an index or offset.
-- For a site that starts threads: those that have ended and were never joined, with their stacks.
CREATE TABLE scan_stray (
    scan INTEGER NOT NULL REFERENCES scan,
    site INTEGER NOT NULL REFERENCES site,
    roots INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (scan, site)
) WITHOUT ROWID;

-- Mappings and pool blocks that only lost heap blocks point to, by the stack of those.
CREATE TABLE scan_behind_loss (
    scan INTEGER NOT NULL REFERENCES scan,
    holder_stack INTEGER NOT NULL REFERENCES stack,
    site INTEGER NOT NULL REFERENCES site,
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (scan, holder_stack, site)
) WITHOUT ROWID;
