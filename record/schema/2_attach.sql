-- What a process had in memory before `track attach` came; NULL in any other. Where its allocator's
-- blocks could be counted, these are the ones still live at the last scan. Otherwise the count is
-- NULL, and the bytes are its resident anonymous memory at the moment of attaching.
ALTER TABLE process ADD COLUMN older_bytes INTEGER;
ALTER TABLE process ADD COLUMN older_count INTEGER;
