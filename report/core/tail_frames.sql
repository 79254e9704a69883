-- The calls and jumps that the collector found in the code.

-- name: branches()
SELECT address, callee::text FROM branch;

-- name: tail_calls()
-- Jumps of one line to one function are as good as one.
SELECT t.address, min(t.jump) AS jump, t.allocates
FROM tail_call t
LEFT JOIN branch b ON b.address = t.jump
JOIN symbol s ON s.address = t.jump AND s.depth = 0
LEFT JOIN symbol caller ON caller.address = t.jump AND caller.depth = 1
GROUP BY t.address, b.callee, t.allocates, s.file, s.line, caller.line;

-- name: probed()
SELECT 1 AS found FROM probe_pattern;
