/* How good a claim each pointer has to own its block. Only the best ones on a block count. */
#ifndef COLLECTOR_OWNERS_CLAIMS_H
#define COLLECTOR_OWNERS_CLAIMS_H

#include "owners/typing.h"

enum claim {
    CLAIM_STALE,    /* it was left behind, or marks the end of something */
    CLAIM_WEAK,     /* by its type */
    CLAIM_FAINT,    /* an unknown word on a stack, or one where no pointer belongs */
    CLAIM_INTERIOR, /* a raw pointer into the middle, or back along a list */
    CLAIM_PLAIN,    /* a raw pointer, or a word of unknown type */
    CLAIM_STRONG,   /* a smart pointer's or a container's */
};

struct claimed {
    uint32_t field : 26;    /* its id */
    uint32_t is_modest : 1; /* it owns if nothing better does, but outranks nothing */
    uint32_t claim : 3;
    /* For the tree to fill in. */
    uint32_t keeps : 1;  /* it counts in dominators */
    uint32_t is_own : 1; /* it is a pointer of the very field that has the target's group */
};

/* The part of a container's buffer that holds live elements. */
struct used_part {
    uint64_t key; /* 1 + the node */
    uint32_t from, until;
};

struct claims {
    const struct typing *typing;
    struct claimed *of_edge, *of_entry;
    uint8_t *best; /* for each node */
    struct map used_parts;
};

void claims_find(struct claims *claims, const struct typing *typing);
void claims_clear(struct claims *claims);

static inline const struct field *claimed_field(const struct claims *claims, struct claimed claimed)
{
    return fields_by_id(claims->typing->knowledge->fields, claimed.field);
}

#endif
