/* The state of one program image, and where each of its events goes. */
#ifndef COLLECTOR_PROCESS_H
#define COLLECTOR_PROCESS_H

#include "state/event.h"
#include "state/run.h"

enum ending {
    ENDING_RUNNING,
    ENDING_EXIT, /* the only one after which everything should have been given back */
    ENDING_IMMEDIATE_EXIT,
    ENDING_EXEC,
    ENDING_SIGNAL,
    ENDING_UNKNOWN,
};

enum snapshot_kind { SNAPSHOT_TICK, SNAPSHOT_MARK, SNAPSHOT_CYCLE, SNAPSHOT_END };

struct snapshot {
    uint32_t id;
    enum snapshot_kind kind; /* all but a tick close the process's current epoch */
    int64_t time_ns;
};

struct process {
    struct run *run;
    uint32_t id;
    bool forked; /* it inherited blocks, objects and references that it has no events for */
    enum ending ending;
    uint32_t epoch;
    uint64_t frame;
    uint32_t loading; /* the depth of track_loading_begin */
    struct blocks *blocks;
    struct objects *objects;
    struct misuses *misuses;
    struct modules *modules;
};

/* The global variable that contains `address`, as a text of the run, or NULL. */
const char *process_variable(struct process *process, uint64_t address, uint64_t *inside);

#endif
