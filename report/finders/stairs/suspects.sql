-- name: calls(process, type::text, witness)
-- The takes and releases without a holder on objects of one type, by stack. Releases are negative.
-- Unless :witness is 0, only objects that had a call from that stack count.
SELECT json_extract(cell.value, '$[TALLY_STACK]') AS stack,
       sum(json_extract(cell.value, '$[TALLY_COUNT]') * times) AS count
FROM (SELECT tally, count AS times FROM balance WHERE process = :process AND type IS :type
      UNION ALL
      SELECT tally, count(*) FROM object JOIN object_site ON object_site.id = object.site
      WHERE process = :process AND type IS :type AND tally IS NOT NULL GROUP BY tally) AS tallies,
     json_each(tallies.tally) AS cell
WHERE :witness = 0 OR EXISTS (SELECT 1 FROM json_each(tallies.tally) AS other
                        WHERE json_extract(other.value, '$[TALLY_STACK]') = :witness)
GROUP BY 1, json_extract(cell.value, '$[TALLY_COUNT]') > 0
ORDER BY abs(sum(json_extract(cell.value, '$[TALLY_COUNT]') * times)) DESC LIMIT 1000;

-- name: last_end(site)
SELECT ended_stack FROM object WHERE site = :site ORDER BY ended_epoch DESC, id DESC LIMIT 1;
