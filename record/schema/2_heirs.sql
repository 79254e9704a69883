-- The forked daemon that took over this process's objects and exited. Its teardown counts for both.
ALTER TABLE process ADD COLUMN heir INTEGER REFERENCES process;
