/* The scans that processes are waiting for. They run between rounds of events. */
#ifndef COLLECTOR_SCAN_REQUESTS_H
#define COLLECTOR_SCAN_REQUESTS_H

#include "processes/scan.h"

/* Takes SCAN. */
void scan_requests_add(struct process *process, const struct event *event);

/* One that the process has not asked for, so none of its threads waits. */
void scan_requests_add_own(struct process *process, enum wire_scan_reason reason);

/* A scan at the process's latest mark, with its owners whatever they cost: a user waits for it. */
void scan_requests_order(struct process *process);

/* Whether all that were ordered have been stored. If one failed, run->ordered.failure says why. */
bool scan_requests_are_delivered(const struct run *run);

/* For the processes that will be left running. False if none needs it. */
bool scan_requests_add_last(const GPtrArray *processes);

/* The process is about to be freed. If it has blocks and its end was not scanned, that is a gap. */
void scan_requests_finish(struct process *process);

/* Call after every round. */
void scan_requests_serve(const struct scan_service *service);

#endif
