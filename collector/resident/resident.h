/* How much of a process is in memory, and what for. docs/internals/resident.md has the method. */
#ifndef COLLECTOR_RESIDENT_H
#define COLLECTOR_RESIDENT_H

#include "state/process.h"

/* The kernel's own counts, in bytes. */
struct resident_totals {
    int64_t anonymous, files, shared, peak;
};

struct resident {
    struct process *process;
    bool is_known;
    int64_t parts[RESIDENT_PARTS], recorder; /* in bytes; the recorder's are not the program's */
    int64_t peak;

    /* When the parts were last measured. */
    struct resident_totals totals;
    int64_t live_bytes;

    int64_t started_ns, rests_until_ns;
    struct {
        int64_t since_ns, live_bytes; /* since when the allocator has held much, over what heap */
        int64_t examined_bytes;       /* the free space at the latest search for survivors */
        bool has_seen_end;
    } waste;
};

struct resident *resident_new(struct process *process);
void resident_free(struct resident *resident);

/*
 * Measures anew, unless that has cost too much of late. Gives whether the figures have changed
 * enough to be worth a snapshot.
 */
bool resident_measure(struct resident *resident);

/* The same at any cost, for a process that is ending. `waiting` is a thread that is alive, or 0. */
bool resident_measure_at_end(struct resident *resident, pid_t waiting);

#endif
