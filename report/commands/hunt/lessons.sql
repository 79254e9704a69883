-- name: built_in_probes()
SELECT pattern AS name::text FROM probe_pattern WHERE role = PATTERN_BUILT_IN;

-- name: probed_library(path::text)
SELECT 1 AS found FROM probe_pattern WHERE role = PATTERN_LIBRARY AND pattern = :path;

-- name: first_gap()
SELECT message::text FROM remark WHERE is_gap ORDER BY id LIMIT 1;

-- The words that behave as a count does: it ends low, and does not come back from 0. The weak
-- count of a shared_ptr does so too, and is left out. Each site's busiest word comes first.
-- name: counts(with_growth)
WITH held AS (
    SELECT site, snapshot, sum(count) AS count FROM heap_group WHERE site NOT NULL GROUP BY 1, 2),
span AS (
    SELECT process, min(id) AS first, max(id) AS last FROM heap_snapshot
    WHERE moment IN (MOMENT_MARK, MOMENT_GROWTH) GROUP BY process),
leaking AS (
    SELECT site FROM scan_loss
    UNION
    SELECT site FROM scan_orphan WHERE offset IS NULL
    UNION
    SELECT late.site FROM held late JOIN heap_snapshot ON heap_snapshot.id = late.snapshot
    LEFT JOIN span USING (process)
    LEFT JOIN held early ON early.site = late.site AND early.snapshot = span.first
    WHERE :with_growth AND late.snapshot >= coalesce(span.last, 0)
      AND late.count > coalesce(early.count, 0) + 1)
SELECT site, offset, shift, least_bytes, most_bytes, least, site IN leaking AS leaks,
       (SELECT type FROM heap_group WHERE heap_group.site = changed_word.site AND type NOT NULL
        ORDER BY count DESC LIMIT 1) AS type::text
FROM changed_word
WHERE freed_high * 10 <= freed AND (revived * 10 <= ups OR least < 0) 
  AND (downs > 0 OR (freed = 0 AND shift = 0)) AND least <= 2
  AND NOT EXISTS (SELECT 1 FROM word_changer
                  WHERE word_changer.site = changed_word.site AND offset = changed_word.offset
                    AND ((offset = 12 AND function GLOB '__gnu_cxx::*')
                         OR (offset = 16 AND function GLOB '*__libcpp_atomic_refcount*')))
ORDER BY site, ups + downs DESC, offset;

-- name: changers(site, offset)
SELECT function::text FROM word_changer WHERE site = :site AND offset = :offset;

-- name: orphans()
SELECT stack, site, offset::optional FROM scan_orphan JOIN site ON site.id = scan_orphan.site;
