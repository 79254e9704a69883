-- name: calls
-- The takes and releases without a holder on objects of one type, by stack. Releases are negative.
-- Unless ?3 is 0, only objects that had a call from that stack count.
SELECT json_extract(cell.value, '$[0]'), sum(json_extract(cell.value, '$[1]') * times)
FROM (SELECT tally, count AS times FROM balance WHERE process = ?1 AND type IS ?2
      UNION ALL
      SELECT tally, count(*) FROM object JOIN object_site ON object_site.id = object.site
      WHERE process = ?1 AND type IS ?2 AND tally IS NOT NULL GROUP BY tally) AS tallies,
     json_each(tallies.tally) AS cell
WHERE ?3 = 0 OR EXISTS (SELECT 1 FROM json_each(tallies.tally) AS other
                        WHERE json_extract(other.value, '$[0]') = ?3)
GROUP BY 1, json_extract(cell.value, '$[1]') > 0
ORDER BY abs(sum(json_extract(cell.value, '$[1]') * times)) DESC LIMIT 1000;

-- name: last_end
SELECT ended_stack FROM object WHERE site = ? ORDER BY ended_epoch DESC, id DESC LIMIT 1;
