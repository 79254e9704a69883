/* One scan: stops the process, captures its heap, lets it go on, runs the passes and stores them.
 */
#ifndef COLLECTOR_SCAN_H
#define COLLECTOR_SCAN_H

#include "processes/processes.h"

#include <wire/arena.h>

struct scan_service {
    struct processes *processes;
    struct wire_arena *shared;
    void (*catch_up)(void *context); /* applies all the events that have been published */
    void *context;
};

struct scan_request {
    struct process *process; /* NULL once it has ended */
    enum wire_scan_reason reason;
    pid_t waiting; /* the thread that asked, or 0 */
    uint64_t caller;
    uint32_t ticket;
    bool can_allow;
    bool is_ordered;    /* see scan_requests_order */
    bool wants_verdict; /* the thread waits to hear whether blocks are lost */
    const char *mark;
};

/*
 * Answers the request. If the process has more to do, the rest of the work goes on beside the main
 * thread, as run->scan. There must be no such scan yet.
 */
void scan_begin(const struct scan_service *service, const struct scan_request *request);

bool scan_is_done(const struct scan *scan);
bool scan_is_of(const struct scan *scan, const struct process *process);

/* Waits for run->scan if there is one, and stores it. */
void scan_finish(struct run *run);

#endif
