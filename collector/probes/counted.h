/* Follows counted objects, and checks our count against the library's own. */
#ifndef COLLECTOR_COUNTED_H
#define COLLECTOR_COUNTED_H

#include "probes/calls.h"

/* Takes creations, takes, releases, destructions and receipts. */
void counted_apply(struct probed *probed, struct probed_call *call);

/* For a value whose count cannot be read: whether it is no object, as a boxed integer is not. */
bool counted_is_number(const struct probed *probed, const struct probe_type *type, uint64_t value);

bool counted_was_freed(const struct probed *probed, const struct probed_object *object);

/* Records the gap, and ends the object, about which nothing can now be said. */
void counted_give_up(struct probed *probed, struct probed_object *object,
                     const struct event *cause);

#endif
