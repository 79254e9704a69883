-- name: add_changed_word(...)
INSERT INTO changed_word (
    site, offset, shift, least_bytes, most_bytes, ups, downs, least, most, freed, freed_high, revived)
VALUES (...);

-- name: add_word_changer(site, offset, function::text)
INSERT OR IGNORE INTO word_changer (site, offset, function) VALUES (:site, :offset, :function);
