-- The last signal in whose handler the process was scanned, and the stack that it interrupted.
-- A process can outlive SIGABRT, so this is its cause of death only if `ending` and `status` agree.
ALTER TABLE process ADD COLUMN last_signal INTEGER;
ALTER TABLE process ADD COLUMN last_signal_stack INTEGER REFERENCES stack;
