-- name: begin
BEGIN;
