-- name: add_rule(source::text, line, pattern::text)
INSERT OR IGNORE INTO leak_rule (source, line, pattern) VALUES (:source, :line, :pattern);

-- name: use_source(process, source::text)
INSERT OR IGNORE INTO process_rules (process, source) VALUES (:process, :source);

-- name: inherit_sources(child, parent)
INSERT INTO process_rules (process, source)
SELECT :child, source FROM process_rules WHERE process = :parent;

-- name: add_allocator_call(address, function::text)
INSERT OR IGNORE INTO allocator_call (address, function) VALUES (:address, :function);
