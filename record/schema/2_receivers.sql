-- For a stack of lost blocks whose innermost functions return the block on every path: the first
-- call on it whose result is kept instead.
CREATE TABLE block_receiver (
    stack INTEGER PRIMARY KEY REFERENCES stack,
    address INTEGER NOT NULL REFERENCES address
);
