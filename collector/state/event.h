/* An event that has been checked and put in order, and the thread that sent it. */
#ifndef COLLECTOR_EVENT_H
#define COLLECTOR_EVENT_H

#include "state/stacks.h"

#include <wire/kinds.h>

/* What the thread's open scopes say about whatever it makes or takes. */
struct scope {
    uint64_t parent; /* an object's name, or 0 */
    const char *tag; /* from run_text, or NULL */
    bool kept;
};

struct event {
    enum wire_kind kind;
    stack_id stack;
    const uint64_t *argument; /* as many as its kind has; any values */
    const char *text[2];      /* NULL or valid UTF-8; they last for this event only */
    int64_t time_ns;          /* rises with each event of a process */
    uint32_t tid;
    const struct scope *scope;
};

#endif
