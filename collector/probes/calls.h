/* What each hooked call means. */
#ifndef COLLECTOR_PROBE_CALLS_H
#define COLLECTOR_PROBE_CALLS_H

#include "probes/model.h"

/* A WIRE_PROBE, taken apart. */
struct probed_call {
    const struct event *event;
    const struct probe_rule *rule;
    const struct probe_type *type;
    const char *class_name; /* NULL if there is none */
    uint64_t name, value, bytes, other;
    struct probed_object *object; /* NULL if it is not known; it may have ended */
    bool has_count;
    uint32_t count; /* the library's own; for a handle, see probe_rule */
};

void call_apply(struct probed *probed, const struct event *event);

/* Sets `name` and `object` for the call's `value`. */
void call_find_object(struct probed *probed, struct probed_call *call);

/* Begins the call's object, in place of any that had its name. */
struct probed_object *call_begin_object(struct probed *probed, const struct probed_call *call,
                                        stack_id stack);

#endif
