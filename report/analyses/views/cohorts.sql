-- What is left of each epoch of each site, at each snapshot.

-- name: block_cohorts(process)
SELECT c.site, c.born_epoch, s.epoch, c.live_count, c.live_bytes
FROM snapshot s CROSS JOIN cohort_change c ON c.snapshot = s.id
WHERE s.process = :process ORDER BY 1, 2, 3;

-- name: object_cohorts(process) like block_cohorts
SELECT -c.site AS site, c.born_epoch, s.epoch, c.live_count,
       c.live_bytes + c.live_gpu_bytes AS live_bytes
FROM snapshot s CROSS JOIN object_cohort_change c ON c.snapshot = s.id
WHERE s.process = :process ORDER BY 1, 2, 3;
