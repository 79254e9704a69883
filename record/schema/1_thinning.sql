-- Marks and cycles of a long run whose rows in the four _change tables were merged into a later
-- snapshot's. Their own totals are still exact. Old ticks are thinned too, but leave no row.
CREATE TABLE thinned_snapshot (
    id INTEGER PRIMARY KEY REFERENCES snapshot
);
