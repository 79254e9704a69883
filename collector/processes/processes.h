/* All the processes of a run: how they begin, replace each other and end. */
#ifndef COLLECTOR_PROCESSES_H
#define COLLECTOR_PROCESSES_H

#include "processes/lifecycle.h"

struct processes {
    struct run *run;
    struct arrivals *arrivals;
    struct heirs *heirs;
    GPtrArray *live;               /* struct process, oldest first; some may have ended */
    GArray *pids_to_watch;         /* the session takes them, and reports each one's end */
    GHashTable *by_token, *by_pid; /* struct identity; for a pid, the latest */
    size_t ended_count;
    /* For `track attach`: true if it has had the process ask for an ordered scan by itself. */
    bool (*ask_for_scan)(void *context);
    void *context;
};

struct processes *processes_new(struct run *run);

/* Finishes those that are left; free their lanes first. */
void processes_free(struct processes *processes);

/* Gives NULL if it is unknown or finished. */
struct process *processes_find(const struct processes *processes, uint32_t token);

/* Takes PROCESS, and the events from FORK to EXIT. */
void processes_apply(struct processes *processes, uint32_t token, const struct event *event);

void processes_reaped(struct processes *processes, pid_t pid, int wait_status);

/* Call these once all that was sent before the end has been applied. */
void processes_pid_ended(struct processes *processes, pid_t pid);
void processes_all_ended(struct processes *processes);

/* Removes a process that has ended, for the caller to finish. NULL if there is none. */
struct process *processes_take_ended(struct processes *processes);

/* A snapshot of each process that has changed. */
void processes_tick(struct processes *processes, bool writes_totals);

/* Gives the writing thread most of a process's last rows, to store while its heap is scanned. */
void processes_store_before_end(struct processes *processes, struct process *ending);

/* A mark or cycle from outside, in every process that is running. Its name is UTF-8. */
void processes_mark(struct processes *processes, struct collector_mark mark);

#endif
