/* The states of a resource as the lifecycle chart and the live panel show them. */
#ifndef REPORT_PHASE_H
#define REPORT_PHASE_H

#include <stdbool.h>
#include <stdint.h>

enum phase { PHASE_LOADING, PHASE_LOADED, PHASE_REUSED, PHASE_IDLE, PHASE_RELEASED, PHASE_FAILED };

/* `state` is a track_state, as the record has it. */
static inline enum phase phase_of(int64_t state, bool was_idle)
{
    enum { UNLOADED = 0, READY = 4, FAILED = 5, IDLE = 6 };
    switch (state) {
    case UNLOADED:
        return PHASE_RELEASED;
    case READY:
        return was_idle ? PHASE_REUSED : PHASE_LOADED;
    case FAILED:
        return PHASE_FAILED;
    case IDLE:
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
