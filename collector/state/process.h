/* The state of one program image. */
#ifndef COLLECTOR_PROCESS_H
#define COLLECTOR_PROCESS_H

#include "state/event.h"
#include "state/run.h"

struct snapshot {
    uint32_t id;
    enum snapshot_kind kind; /* all but a tick close the process's current epoch */
    int64_t time_ns;
    const char *name;
    stack_id stack;
    bool writes_totals; /* rows that are replaced need writing only before a commit */
};

/* What outlasts a process. */
struct identity {
    uint32_t id;    /* in the record */
    uint32_t token; /* in the arena */
    pid_t pid;
    const char *executable, *command; /* texts of the run */
    struct process *process;          /* NULL once it is finished */
    bool has_ended;
    bool is_of_desktop_bus;
    bool has_said_exit;
    bool has_vanished;   /* it had no blocks and gave no notice; its status will tell how */
    bool was_waited_for; /* by a process that may have left objects to it */
};

struct process {
    struct run *run;
    uint32_t id;
    struct identity *identity;
    bool forked; /* or attached: it has blocks, objects and references without events */
    enum ending ending;
    int status; /* the exit status or the signal; -1 if there is none */
    uint32_t epoch;
    uint64_t frame;
    uint64_t swaps;   /* the frames that were taken from buffer swaps; they come first */
    uint32_t loading; /* the depth of track_loading_begin */
    int64_t time_ns;  /* never goes back */
    int64_t ended_ns; /* 0 until its end is noticed */
    bool frame_had_loading;
    bool has_objects;
    bool damaged;     /* events were lost */
    bool misses_heap; /* some of its heap calls go past the recorder */
    bool freed_twice;
    bool has_leak_rules; /* of its own, for LeakSanitizer */
    bool doubts_new;     /* it has loaded an operator new that may hide blocks */
    bool awaits_tick, awaits_totals;
    struct blocks *blocks;
    struct resident *resident;
    struct objects *objects;
    struct kin *kin; /* see processes/heirs.c; mostly NULL */
    struct groups *groups;
    struct probed *probed; /* NULL without probes */
    struct windows *windows;
    struct misuses *misuses;
    struct modules *modules;
    struct scan_notes *scan_notes;
};

#endif
