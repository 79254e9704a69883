/* Holds the threads of another process still. */
#ifndef COLLECTOR_CAPTURE_THREADS_H
#define COLLECTOR_CAPTURE_THREADS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <wire/scan.h>

struct thread {
    pid_t tid;
    bool is_stopped;
    uint64_t stack;          /* nothing below it is in use; 0 if unknown */
    GArray *registers;       /* uint64_t */
    struct wire_frame frame; /* the innermost, if it has a stack pointer */
    char *name;              /* for the capture to fill in */
};

struct threads {
    GArray *all; /* struct thread */
    int refusal; /* the errno for which one of them still runs, or 0 */
    struct tracer *tracer;
};

/* Whether any thread but `waiting` is running, or would be if it had a core. */
bool threads_are_busy(pid_t pid, pid_t waiting);

/* Stops every thread but `waiting`, which may be 0 and is not listed. */
void threads_stop(struct threads *threads, pid_t pid, pid_t waiting);

/* Lists them likewise, but lets them run. */
void threads_list(struct threads *threads, pid_t pid, pid_t waiting);

/* After either of those. */
void threads_resume(struct threads *threads);

#endif
