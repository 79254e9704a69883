/* Stores what a process would have told LeakSanitizer, so that the report can excuse the same. */
#ifndef COLLECTOR_LEAK_SETTINGS_H
#define COLLECTOR_LEAK_SETTINGS_H

#include "state/event.h"
#include "state/process.h"

/* Takes LEAK_SETTING and ALLOCATOR_CALL. */
void leak_settings_apply(struct process *process, const struct event *event);

void leak_settings_inherit(struct process *child, const struct process *parent);

#endif
