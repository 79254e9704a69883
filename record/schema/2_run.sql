-- Whether lost blocks were to be looked for. If so, each process that was missed has a gap.
ALTER TABLE run ADD COLUMN scans INTEGER NOT NULL DEFAULT 1;

-- Format 1 did not say, but scanned every process that called exit.
UPDATE run SET scans = 0
WHERE heap_sample_bytes > 0
   OR (NOT EXISTS (SELECT 1 FROM scan) AND NOT EXISTS (SELECT 1 FROM remark WHERE is_gap)
       AND EXISTS (SELECT 1 FROM process WHERE ending = 'exit'));

-- It scanned no other process, so a shell that ends by _exit is not held against the record.
INSERT INTO remark (process, is_gap, message)
SELECT id, 1, executable || ' was not scanned for lost blocks'
FROM process
WHERE (SELECT scans FROM run) AND ending <> 'running' AND live_heap_bytes > 0
  AND executable NOT GLOB '/usr/bin/*' AND executable NOT GLOB '/bin/*'
  AND id NOT IN (SELECT process FROM scan WHERE doubt IS NULL);
