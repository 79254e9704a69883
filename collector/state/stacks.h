/* One id for each distinct stack of the run. Only those that the record refers to are stored. */
#ifndef COLLECTOR_STACKS_H
#define COLLECTOR_STACKS_H

#include "symbols/symbols.h"

struct stacks;

typedef uint32_t stack_id; /* 0 is an unknown stack */

struct stacks *stacks_new(struct record *record, struct symbols *symbols);
void stacks_free(struct stacks *stacks);

stack_id stacks_intern(struct stacks *stacks, const address_id *addresses, size_t depth);

/* Innermost first; valid until the next stacks_intern. */
const address_id *stacks_addresses(const struct stacks *stacks, stack_id id, size_t *depth);

/* Stores the stack if it is not stored yet. Returns `id`, to wrap a statement's argument. */
stack_id stacks_keep(struct stacks *stacks, stack_id id);

#endif
