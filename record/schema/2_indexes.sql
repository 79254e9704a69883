-- Without it, reports would take quadratic time for a program with very many types.
CREATE INDEX balance_by_type ON balance (type);
