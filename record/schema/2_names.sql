-- What other tools call the same code, so that their suppression files can be applied.

ALTER TABLE module ADD COLUMN real_path TEXT;    -- if the path has symbolic links
ALTER TABLE symbol ADD COLUMN linkage_name TEXT; -- as the compiler wrote it, if not as `function`
ALTER TABLE address ADD COLUMN aliases TEXT;     -- its other ELF symbols, with spaces between

-- Why its frames have no lines, unless it was simply compiled without them.
ALTER TABLE module ADD COLUMN debug_problem TEXT;

-- It is a library that conda, Nix or the like installed.
ALTER TABLE module ADD COLUMN is_managed INTEGER NOT NULL DEFAULT 0;
