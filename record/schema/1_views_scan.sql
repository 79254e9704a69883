-- The views on reachability that docs/record.md describes.

CREATE VIEW last_scans AS
SELECT max(id) AS id, process, at_exit, mark, doubt FROM scan WHERE failure IS NULL GROUP BY process;

CREATE VIEW lost_by_site AS
SELECT site, sum(roots) AS roots, sum(count) AS count, sum(bytes) AS bytes
FROM scan_loss WHERE scan IN (SELECT id FROM last_scans) GROUP BY site;
