-- name: put_object_site
INSERT OR REPLACE INTO object_site VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_object_site_change
INSERT INTO object_site_change VALUES (?, ?, ?, ?, ?);

-- name: add_object_cohort_change
INSERT INTO object_cohort_change VALUES (?, ?, ?, ?, ?, ?);
