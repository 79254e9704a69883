/* Learns when processes end, although they are not our children. */
#ifndef COLLECTOR_WATCH_H
#define COLLECTOR_WATCH_H

#include <glib.h>
#include <sys/types.h>

struct watch {
    int file;            /* readable when a process has ended */
    GHashTable *handles; /* pidfds, by pid */
    GArray *polled;      /* pids without one */
};

void watch_init(struct watch *watch);
void watch_clear(struct watch *watch);

/* Adding a pid twice is harmless. */
void watch_add(struct watch *watch, pid_t pid);

struct watched_end {
    pid_t pid;
    int wait_status; /* -1 if the kernel does not tell */
};

/* Appends a watched_end for each process that has ended, and forgets it. */
void watch_take_ended(struct watch *watch, GArray *ends);

#endif
