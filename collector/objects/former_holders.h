/* How holders last lost a reference. On a busy object this reaches back further than its calls. */
#ifndef COLLECTOR_FORMER_HOLDERS_H
#define COLLECTOR_FORMER_HOLDERS_H

#include "objects/model.h"

/* The holder 0 is never remembered, and any other may be forgotten. */
void former_holder_released(struct objects *objects, const struct object *object, uint64_t holder,
                            stack_id stack);

/* Its reference was used up by a release that had none of its own. */
void former_holder_displaced(struct objects *objects, const struct object *object, uint64_t holder);

/* A displaced holder that takes again is a reused slot, whose reference had only been moved. */
void former_holder_took(struct objects *objects, const struct object *object, uint64_t holder);

struct holder_past {
    bool was_displaced;
    bool has_released; /* and was not displaced */
    bool is_recent;    /* that release is among the object's calls */
    stack_id release;
};

/* For a holder that releases without a reference. Having been displaced excuses that once. */
struct holder_past former_holder_recall(struct objects *objects, const struct object *object,
                                        uint64_t holder);

#endif
