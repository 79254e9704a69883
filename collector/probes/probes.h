/* The probes of a run: plans the hooks, and turns hooked calls into the events of annotations. */
#ifndef COLLECTOR_PROBES_H
#define COLLECTOR_PROBES_H

#include "state/process.h"

struct probes;

/* What the probes have seen of one process. */
struct probed;

/* Publishes the board. */
struct probes *probes_new(struct run *run, GError **error);
void probes_free(struct probes *probes);
int probes_board_file(const struct probes *probes);

/* After the last process: says which probes saw nothing. */
void probes_finish(struct probes *probes);

struct probed *probed_new(struct probes *probes, struct process *process);
void probed_free(struct probed *probed);

/* Takes WIRE_PROBE and its kin. */
void probed_apply(struct probed *probed, const struct event *event);

/* A process that is stopped at its exit. */
struct probed_memory {
    bool (*read)(void *context, uint64_t address, void *to, size_t bytes);
    /* The path of the module whose variable reaches the block that starts there, or NULL. */
    const char *(*root_module)(void *context, uint64_t block);
    void *context;
};

/*
 * Before the process's last snapshot: settles which survivors the library keeps for itself, and
 * which are only held by others. `memory` may be NULL. Only the first call counts.
 */
void probed_judge(struct probed *probed, const struct probed_memory *memory);

#endif
