/* Each thread has at most one expectation for a type, from its "expect" to the take after it. */
#include "probes/expected.h"

static uint64_t key_of(const struct probed_call *call)
{
    return key_of_two(call->type->number, call->event->tid);
}

void expected_begin(struct probed *probed, struct probed_call *call)
{
    ((struct expectation *)map_insert(&probed->expectations, key_of(call)))->was_met = false;
    call_find_object(probed, call);
    /* Until the take is reported, the object's usual thread may read a count that includes it. */
    if (call->object && call->object->tid != call->event->tid)
        call->object->tid = 0;
}

bool expected_is_repeat(struct probed *probed, const struct probed_call *call)
{
    struct expectation *expectation =
        probed->expectations.count ? map_find(&probed->expectations, key_of(call)) : NULL;
    if (!expectation)
        return false;
    bool was_met = expectation->was_met;
    expectation->was_met = true;
    if (call->rule->is_after)
        map_remove(&probed->expectations, expectation);
    return was_met && call->rule->is_after;
}
