-- name: fragmentations(least_bytes, factor::real)
-- Those before the end first, since teardown changes who survives. used_until_ns is the last time
-- at which the heap was large enough to have used half of the free space.
SELECT f.id, f.process, f.time_ns, f.at_end, f.used_bytes, f.free_bytes, f.empty_bytes,
       f.resident_bytes, p.started_ns, coalesce(p.ended_ns, run.duration_ns) AS ended_ns,
       (SELECT max(time_ns) FROM resident
        WHERE process = f.process AND heap >= f.used_bytes + f.free_bytes / 2) AS used_until_ns
FROM fragmentation f JOIN process p ON p.id = f.process JOIN run
WHERE f.free_bytes >= :least_bytes AND f.free_bytes >= f.used_bytes * :factor
ORDER BY f.process, f.at_end, f.free_bytes DESC, f.id DESC;

-- name: time_with_free_space(process, since_ns, ended_ns, least_bytes, factor::real)
SELECT total(until_ns - time_ns) AS ns::real FROM (
    SELECT time_ns, heap, free, lead(time_ns, 1, :ended_ns) OVER (ORDER BY snapshot) AS until_ns
    FROM resident WHERE process = :process AND time_ns >= :since_ns)
WHERE free >= :least_bytes AND free >= heap * :factor;

-- name: pins(fragmentation)
SELECT site.stack, site.tag::text, pin.live_count, pin.live_bytes, pin.holes, pin.bytes,
       pin.scattered_bytes
FROM pin JOIN site ON site.id = pin.site
WHERE fragmentation = :fragmentation ORDER BY pin.bytes DESC, pin.site;
