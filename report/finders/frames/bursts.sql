-- Copies of one asset made together, by a stack that seldom does so.
-- name: clones(process, least::real, most_frames::real, limit)
SELECT number, stack, type::text, key::text, count, bytes FROM (
    SELECT *, count(*) OVER (PARTITION BY stack) AS frames FROM object_frame_source
    WHERE process = :process AND action = FRAME_CREATE AND key IS NOT NULL AND count * 2 >= :least)
WHERE count >= :least AND frames <= :most_frames ORDER BY count DESC LIMIT :limit;
