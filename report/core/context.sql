-- What every analysis needs to know about a run.

-- name: run
SELECT command, duration_ns, caller_only, no_teardown, object_sample, heap_sample_bytes
FROM run;

-- name: processes
SELECT id, pid, command, ending, coalesce(status, -1), damaged, peak_heap_bytes, peak_heap_count,
       heir IS NOT NULL, executable, parent
FROM process ORDER BY id;
