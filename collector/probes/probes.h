/* The probes of a run: plans the hooks, and turns hooked calls into the events of annotations. */
#ifndef COLLECTOR_PROBES_H
#define COLLECTOR_PROBES_H

#include "state/process.h"

struct probes;
struct reach;

/* What the probes have seen of one process. */
struct probed;

/* Publishes the board, which a run without probes needs too, for the program's own allocators. */
struct probes *probes_new(struct run *run, GError **error);
void probes_free(struct probes *probes);
int probes_board_file(const struct probes *probes); /* 0 if there is none */

/* Takes WIRE_PROBE_ASK, for which a program is waiting. */
void probes_answer(struct probes *probes, const struct event *event);

/* Whether all blocks of the module's operator new are seen. If not, `refusal` may say why. */
bool probes_follow_operators(const struct probes *probes, const char *path, const char **refusal);

/* After the last process: says which probes saw nothing. */
void probes_finish(struct probes *probes);

struct probed *probed_new(struct probes *probes, struct process *process);
void probed_free(struct probed *probed);

/* Takes WIRE_PROBE and its kin. */
void probed_apply(struct probed *probed, const struct event *event);

/* Where the live counted objects lie, as uint64_t, so that a snapshot sees the pointers to them. */
GArray *probed_addresses(const struct probed *probed);

/* Whether a probe's `counts` have been seen to change. `probed` may be NULL. */
bool probed_has_counts_in_line(const struct probed *probed);

/*
 * Nobody has said that objects with counts in line must be gone at exit. So, like blocks, those
 * that the program can still reach are no leak unless they grow. Without a teardown that goes for
 * all.
 */
void probed_keep_the_reachable(struct probed *probed, const struct reach *reach,
                               bool has_torn_down);

/* A stack that took references on an object which may be a leak. */
struct open_take {
    stack_id stack;
    bool is_birth;
    bool is_in_line; /* it begins at the instruction that changed the count, not at a call */
};

/* Each stack once. `probed` may be NULL. */
GArray *probed_open_takes(const struct probed *probed, const struct reach *reach);

/* Ends the objects whose releases may have gone unseen. */
void probed_drop_the_doubted(struct probed *probed);

#endif
