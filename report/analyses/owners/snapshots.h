/* The moments at which the owners of the heap were recorded. */
#ifndef REPORT_OWNERS_SNAPSHOTS_H
#define REPORT_OWNERS_SNAPSHOTS_H

#include "core/context.h"

struct heap_snapshot {
    int64_t id;
    uint32_t process;
    enum heap_moment moment;
    const char *mark; /* a text of the context, or NULL */
    int64_t number;   /* among the process's marks of that name, from 1; 0 if unknown */
    int64_t epoch, time_ns, count, bytes, explained_bytes;
    bool has_types;
};

/* Those of a process, or with 0 of all, by process and then by time. The caller frees them. */
GArray *heap_snapshots(struct context *context, uint32_t process);

/* The last that is not `end` after an `exit`, which comes before teardown. NULL if none. */
const struct heap_snapshot *heap_snapshot_at_end(const GArray *snapshots, uint32_t process);

/* The last at a mark of that name, or with NULL at any mark. NULL if none. */
const struct heap_snapshot *heap_snapshot_at_mark(const GArray *snapshots, uint32_t process,
                                                  const char *mark);

/* A text of the context: "menu#3", "exit", "end", or "2.5 s" for one that growth brought about. */
const char *heap_snapshot_name(struct context *context, const struct heap_snapshot *snapshot);

#endif
