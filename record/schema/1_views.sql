-- The views on runs, stacks and blocks that docs/record.md describes.

CREATE VIEW runs AS
SELECT version, command, directory, started, duration_ns, events,
       finished AND NOT EXISTS (SELECT 1 FROM remark WHERE is_gap) AS complete,
       object_sample, heap_sample_bytes
FROM run;

CREATE VIEW processes AS
SELECT id, parent, pid, executable, command, started_ns, ended_ns, ending, status, peak_heap_bytes
FROM process;

CREATE VIEW gaps AS
SELECT process, message FROM remark WHERE is_gap;

CREATE VIEW stack_frames AS
SELECT stack.id AS stack,
       row_number() OVER (PARTITION BY stack.id ORDER BY entry.key, symbol.depth) - 1 AS depth,
       symbol.function, symbol.file, symbol.line, module.path AS module, address.offset
FROM stack, json_each(stack.addresses) AS entry
JOIN address ON address.id = entry.value
JOIN symbol ON symbol.address = address.id
LEFT JOIN module ON module.id = address.module;

CREATE VIEW sites AS
SELECT id, process, stack, space, pool, tag, kept, live_count, live_bytes, total_count,
       total_bytes, peak_bytes, short_lived
FROM site;

CREATE VIEW snapshots AS
SELECT id, process, kind, name, frame, time_ns, heap_count, heap_bytes, mapped_bytes, pool_bytes
FROM snapshot;

CREATE VIEW site_history AS
SELECT site, snapshot, live_count, live_bytes FROM site_change;

CREATE VIEW frames AS
SELECT process, number, frames AS count, ended_ns, loading, allocations, allocated_bytes, heap_bytes
FROM frame;
