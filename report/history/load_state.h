/* The states of a load, as the record has them. */
#ifndef REPORT_HISTORY_LOAD_STATE_H
#define REPORT_HISTORY_LOAD_STATE_H

#include <stdbool.h>

/* The numbers of track_state. */
enum load_state {
    STATE_UNLOADED,
    STATE_QUEUED,
    STATE_READING,
    STATE_PROCESSING,
    STATE_READY,
    STATE_FAILED,
    STATE_IDLE,
    STATE_LIMIT
};

static inline bool state_is_loading(enum load_state state)
{
    return state >= STATE_QUEUED && state <= STATE_PROCESSING;
}

static inline const char *state_name(enum load_state state)
{
    static const char *const names[STATE_LIMIT] = {"unloaded", "queued", "reading", "processing",
                                                   "ready",    "failed", "idle"};
    return names[state];
}

#endif
