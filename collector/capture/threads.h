/* Holds the threads of another process still. */
#ifndef COLLECTOR_CAPTURE_THREADS_H
#define COLLECTOR_CAPTURE_THREADS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <wire/scan.h>

/* What the kernel will do about a system call that the stop has interrupted. */
enum restart {
    RESTART_NOT,
    RESTART_ALWAYS,
    RESTART_IF_WANTED, /* unless a handler without SA_RESTART runs */
    RESTART_UNLESS_HANDLED,
    RESTART_WHERE_IT_WAS, /* likewise, but with the time that is left */
};

struct thread {
    pid_t tid;
    bool is_stopped;
    uint64_t stack;          /* nothing below it is in use; 0 if unknown */
    GArray *registers;       /* uint64_t */
    struct wire_frame frame; /* the innermost, if it has a stack pointer */
    long call;               /* on x86-64, the system call that it last began, or -1 */
    enum restart restart;
    char *name; /* for the capture to fill in */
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

/*
 * Stops one thread, or all if `only` is 0, for as long as `visit` takes. That runs on the thread
 * that traces them, so they stay stopped for as long as it can act. Gives 0 or an errno.
 */
typedef void threads_visitor(const struct threads *threads, void *context);
int threads_hold(pid_t pid, pid_t only, threads_visitor *visit, void *context);

/* Not for a signal that is about to be delivered, nor because its process was stopped. */
bool thread_has_stopped_for_us(const struct thread *thread);

/* For such a visitor. It also writes to code, and up to a word by one system call. */
bool thread_write(const struct thread *thread, uint64_t address, const void *from, size_t bytes);

#endif
