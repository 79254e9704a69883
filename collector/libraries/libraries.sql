-- name: add_hidden(...)
INSERT INTO scan_hidden (scan, site, how::hiding, module, count, unloads) VALUES (...);

-- name: add_call(...)
INSERT OR REPLACE INTO library_call
    (stack, position, caller, callee::id, keeps_result, takes_pointer)
VALUES (...);
