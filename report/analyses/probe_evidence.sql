-- name: internals()
SELECT pattern::text, role = PATTERN_INTERNAL_LIBRARY AS is_library FROM probe_pattern
WHERE role IN (PATTERN_INTERNAL_FUNCTION, PATTERN_INTERNAL_LIBRARY);

-- name: kept_stacks(process, type::text)
SELECT stack FROM probed_survivor WHERE process = :process AND type = :type ORDER BY stack;

-- name: pinned_types(process, type::text)
SELECT pinned::text FROM probed_pin WHERE process = :process AND type = :type;

-- name: estimated_type(type::text)
SELECT 1 AS is_there FROM probe_pattern WHERE role = PATTERN_ESTIMATED AND pattern = :type;

-- name: piles()
SELECT process, stack, type::text, tag::text, count FROM probed_pile ORDER BY count DESC, stack, tag;
