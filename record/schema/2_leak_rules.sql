-- The LeakSanitizer rules that programs brought with them.

CREATE TABLE leak_rule (
    source TEXT NOT NULL, -- a file, or the function of a program that gave the rule
    line INTEGER NOT NULL,
    pattern TEXT,         -- NULL turns the check off
    PRIMARY KEY (source, line)
) WITHOUT ROWID;

CREATE TABLE process_rules (
    process INTEGER NOT NULL REFERENCES process,
    source TEXT NOT NULL,
    PRIMARY KEY (process, source)
) WITHOUT ROWID;

-- Other tools' stacks begin with the allocator, and their rules may name it.
CREATE TABLE allocator_call (
    address INTEGER PRIMARY KEY, -- it has a row only if a stack that was stored has it
    function TEXT NOT NULL       -- as the linker knows it
);

-- They lead back to their root, so a rule for any of them excuses all.
ALTER TABLE scan_loss ADD COLUMN in_cycle INTEGER NOT NULL DEFAULT 0;
