/* The scans that processes are waiting for. They run between rounds of events. */
#ifndef COLLECTOR_SCAN_REQUESTS_H
#define COLLECTOR_SCAN_REQUESTS_H

#include "state/process.h"

#include <wire/arena.h>

struct scan_requests *scan_requests_new(void);
void scan_requests_free(struct scan_requests *requests);

/* Takes SCAN. Without an event, nobody waits: the mark came from outside. */
void scan_requests_add(struct process *process, const struct event *event);

/* The process is about to be freed. */
void scan_requests_cancel(struct process *process);

/* Call after every round. `catch_up` must apply all the events that have been published. */
void scan_requests_serve(struct scan_requests *requests, struct wire_arena *shared,
                         void (*catch_up)(void *context), void *context);

#endif
