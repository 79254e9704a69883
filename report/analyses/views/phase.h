/* The states of a resource as the lifecycle chart and the live panel show them. */
#ifndef REPORT_PHASE_H
#define REPORT_PHASE_H

#include <stdint.h>
#include <stored.h>

enum phase { PHASE_LOADING, PHASE_LOADED, PHASE_REUSED, PHASE_IDLE, PHASE_RELEASED, PHASE_FAILED };

/* `state` is an enum load_state, unless the record is damaged. */
static inline enum phase phase_of(int64_t state, bool was_idle)
{
    switch (state) {
    case STATE_UNLOADED:
        return PHASE_RELEASED;
    case STATE_READY:
        return was_idle ? PHASE_REUSED : PHASE_LOADED;
    case STATE_FAILED:
        return PHASE_FAILED;
    case STATE_IDLE:
        return PHASE_IDLE;
    default:
        return PHASE_LOADING;
    }
}

static inline const char *phase_name(enum phase phase)
{
    static const char *const names[] = {"loading", "loaded",   "reused",
                                        "idle",    "released", "failed"};
    return names[phase];
}

#endif
