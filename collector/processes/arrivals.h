/* Programs that were started and should join the run. Each that does not is a gap. */
#ifndef COLLECTOR_ARRIVALS_H
#define COLLECTOR_ARRIVALS_H

#include "state/run.h"

#include <wire/program.h>

struct arrival {
    pid_t pid; /* 0 if unknown */
    enum wire_program program;
    const char *path;    /* a text of the run */
    uint32_t started_by; /* a process, or 0 */
    uint32_t token;      /* of that process */
    int64_t time_ns;
    bool may_have_come; /* a spawn is announced only afterwards */
};

struct arrivals *arrivals_new(struct run *run);

/* Those still expected become gaps. */
void arrivals_free(struct arrivals *arrivals);

void arrivals_expect(struct arrivals *arrivals, struct arrival arrival);
void arrivals_cancel(struct arrivals *arrivals, pid_t pid);
void arrivals_came(struct arrivals *arrivals, pid_t pid, const char *executable);
void arrivals_reaped(struct arrivals *arrivals, pid_t pid, int wait_status);
void arrivals_pid_ended(struct arrivals *arrivals, pid_t pid);

/* The token of whoever announced this pid, or else a shell without one; 0 if nobody did. */
uint32_t arrivals_starter(const struct arrivals *arrivals, pid_t pid);

/* Whether any is still worth waiting for. */
bool arrivals_are_due(const struct arrivals *arrivals);

#endif
