-- name: set_heir(heir, id)
UPDATE process SET heir = :heir WHERE id = :id;
