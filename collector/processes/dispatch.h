/* Where each event of a process goes. */
#ifndef COLLECTOR_DISPATCH_H
#define COLLECTOR_DISPATCH_H

#include "state/process.h"

/* Takes the events that need nothing more from their thread. */
void process_apply(struct process *process, const struct event *event);

#endif
