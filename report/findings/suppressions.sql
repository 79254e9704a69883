-- name: sources(process)
SELECT source::text FROM process_rules WHERE process = :process ORDER BY source;

-- name: rules(source::text)
SELECT line, pattern::text FROM leak_rule WHERE source = :source ORDER BY line;
