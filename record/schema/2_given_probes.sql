-- The probes that the run was given and that follow objects; --refs is one, under its own words.
CREATE TABLE probe (name TEXT PRIMARY KEY) WITHOUT ROWID;
