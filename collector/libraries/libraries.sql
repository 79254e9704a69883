-- name: hidden
INSERT INTO scan_hidden (scan, site, how, module, count, unloads) VALUES (?, ?, ?, ?, ?, ?);

-- name: call
INSERT OR REPLACE INTO library_call (stack, position, caller, callee, keeps_result, takes_pointer)
VALUES (?, ?, ?, ?, ?, ?);
