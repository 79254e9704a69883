-- name: files()
SELECT path::text, (SELECT directory FROM run) AS directory::text
FROM (SELECT executable AS path FROM process
      UNION SELECT path FROM module
      UNION SELECT file FROM symbol WHERE file IS NOT NULL);
