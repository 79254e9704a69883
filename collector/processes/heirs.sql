-- name: set_heir
UPDATE process SET heir = ? WHERE id = ?;
