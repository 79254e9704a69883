/* Lets the scan say which object a heap block is a part of, as a member vector's buffer is. */
#ifndef COLLECTOR_OWNERSHIP_H
#define COLLECTOR_OWNERSHIP_H

#include "objects/objects.h"

bool objects_may_have_parts(const struct objects *objects);

/* `address` is where the object lies: at its name, or for a table's resource at its data. */
typedef void object_visitor(uint64_t name, uint64_t address, void *context);
void objects_each_created(const struct objects *objects, object_visitor *visit, void *context);

/* `is_younger`: no block on the way to it is from a stack that allocated before the object's. */
void objects_block_belongs(struct objects *objects, uint64_t start, uint64_t bytes, uint64_t owner,
                           bool is_younger);

/* Unless `name` has a parent or was ever referenced, is of the same type or may be older. */
void objects_presume_parent(struct objects *objects, uint64_t name, uint64_t parent,
                            bool is_younger);

/* The object `from`, or a part of it, points at `to`. */
void objects_note_pointer(struct objects *objects, uint64_t from, uint64_t to);

#endif
