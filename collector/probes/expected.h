/*
 * Takes that are seen only once their function has returned, such as g_weak_ref_get. One version of
 * a library makes them with its hooked take function, and another changes the count directly.
 */
#ifndef COLLECTOR_PROBE_EXPECTED_H
#define COLLECTOR_PROBE_EXPECTED_H

#include "probes/calls.h"

struct expectation {
    uint64_t key; /* of a thread and a type */
    bool was_met;
};

void expected_begin(struct probed *probed, struct probed_call *call);

/* For each take: whether it was already seen, as a call inside this one. */
bool expected_is_repeat(struct probed *probed, const struct probed_call *call);

#endif
