-- What every analysis needs to know about a run.

-- name: run()
SELECT command::text, duration_ns, caller_only, no_teardown, object_sample::real, heap_sample_bytes
FROM run;

-- name: processes()
SELECT id, pid, command::text, ending::ending, status::optional, damaged, peak_heap_bytes,
       peak_heap_count, heir IS NOT NULL AS has_heir, executable::text, parent, peak_resident_bytes,
       CASE WHEN ending = ENDING_UNKNOWN OR (ending = ENDING_SIGNAL AND status = last_signal)
            THEN last_signal_stack END AS fatal_stack
FROM process ORDER BY id;

-- name: debug_problem(path::text)
SELECT debug_problem::text FROM module
WHERE :path IN (path, real_path) AND debug_problem IS NOT NULL;

-- name: any_symbol()
SELECT address FROM allocator_call
UNION ALL SELECT address FROM symbol WHERE linkage_name IS NOT NULL LIMIT 1;
