/* What the two halves of typing share: typing.c follows pointers, and sites.c compares blocks. */
#ifndef COLLECTOR_OWNERS_SPREAD_H
#define COLLECTOR_OWNERS_SPREAD_H

#include "owners/typing.h"

struct known_allocation {
    uint64_t key; /* 1 + the stack */
    struct allocation allocation;
};

struct spread {
    struct typing *typing;
    GArray *queue; /* of nodes whose pointers have not been followed with their present type */
};

uint32_t typing_number_of(struct typing *typing, struct block_type type);
void spread_assign(struct spread *spread, uint32_t node, uint32_t number);

/* Do the block's pointers mostly lie where the type has some? */
bool typing_is_plausible(const struct typing *typing, uint32_t node, const struct block_type *type);

void type_by_stacks(struct spread *spread, const struct typed_call *calls);

/* For the blocks that are left once the pointers have been followed. */
void type_by_likeness(struct spread *spread);

#endif
