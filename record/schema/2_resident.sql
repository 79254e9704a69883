-- What a process had in memory, by part, as last measured before each snapshot. The first is null
-- until it has been. The program's resident size is the sum of all but the recorder's.
ALTER TABLE snapshot ADD COLUMN resident_heap INTEGER;
ALTER TABLE snapshot ADD COLUMN resident_free INTEGER; -- the allocator's, with its bookkeeping
ALTER TABLE snapshot ADD COLUMN resident_mappings INTEGER;
ALTER TABLE snapshot ADD COLUMN resident_stacks INTEGER;
ALTER TABLE snapshot ADD COLUMN resident_files INTEGER;
ALTER TABLE snapshot ADD COLUMN resident_rest INTEGER;
ALTER TABLE snapshot ADD COLUMN resident_recorder INTEGER;

-- The kernel's high-water mark, less the recorder's memory. 0 if it was never measured.
ALTER TABLE process ADD COLUMN peak_resident_bytes INTEGER NOT NULL DEFAULT 0;

CREATE VIEW resident AS
SELECT id AS snapshot, process, time_ns,
       resident_heap + resident_free + resident_mappings + resident_stacks + resident_files +
           resident_rest AS bytes,
       resident_heap AS heap, resident_free AS free, resident_mappings AS mappings,
       resident_stacks AS stacks, resident_files AS files, resident_rest AS rest,
       resident_recorder AS recorder
FROM snapshot WHERE resident_heap IS NOT NULL;

-- A moment at which the allocator held more free space in memory than the program used.
CREATE TABLE fragmentation (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    time_ns INTEGER NOT NULL,
    at_end INTEGER NOT NULL,     -- before the exit handlers
    resident_bytes INTEGER NOT NULL,
    used_bytes INTEGER NOT NULL, -- by live blocks, with their headers
    free_bytes INTEGER NOT NULL,
    empty_bytes INTEGER NOT NULL -- the part of those in pages without any block
);

-- The free space that lay beside and just below the blocks of one site at that moment.
CREATE TABLE pin (
    fragmentation INTEGER NOT NULL REFERENCES fragmentation,
    site INTEGER NOT NULL REFERENCES site,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    holes INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    scattered_bytes INTEGER NOT NULL, -- the same, with each large hole counted as a small one
    PRIMARY KEY (fragmentation, site)
) WITHOUT ROWID;
