-- name: insert_provenance
INSERT INTO provenance (boot, job, arguments, inputs, inode) VALUES (?, ?, ?, ?, ?);

-- name: is_rerun
-- After a reboot the digests cannot be compared, and the command as it is stored has to do.
SELECT inode FROM provenance, run
WHERE CASE WHEN boot = ?1 THEN arguments = ?3 AND (inputs = ?4 OR job <> ?2)
           ELSE command = ?5 AND directory = ?6 END;
