-- name: files
SELECT path, (SELECT directory FROM run)
FROM (SELECT executable AS path FROM process
      UNION SELECT path FROM module
      UNION SELECT file FROM symbol WHERE file IS NOT NULL);
