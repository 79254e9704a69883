-- name: add_provenance(...)
INSERT INTO provenance (boot::text, job::text, arguments::text, inputs::text, inode) VALUES (...);

-- name: rerun(boot::text, job::text, arguments::text, inputs::text, command::text, directory::text)
-- After a reboot the digests cannot be compared, and the command as it is stored has to do.
SELECT inode FROM provenance, run
WHERE CASE WHEN boot = :boot THEN arguments = :arguments AND (inputs = :inputs OR job <> :job)
           ELSE command = :command AND directory = :directory END;
