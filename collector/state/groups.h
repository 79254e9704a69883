/* Exact peaks and births per frame of each type, tag and pool name, for budgets. */
#ifndef COLLECTOR_GROUPS_H
#define COLLECTOR_GROUPS_H

#include "state/process.h"

struct groups *groups_new(struct process *process);
void groups_free(struct groups *groups);

/*
 * The groups that a site belongs to, which last as long as `groups`. The names are texts of the
 * run, or NULL. The untagged heap is in none, so that it costs nothing: NULL.
 */
struct group_set *groups_of(struct groups *groups, enum space space, const char *type,
                            const char *tag, const char *pool);

/* A rise in the count is that many births. */
void group_set_change(struct group_set *set, int64_t count, int64_t bytes);

/* An ordinary frame is neither the first nor one with loading. */
void groups_end_frame(struct groups *groups, bool is_ordinary);
void groups_store(struct groups *groups);

#endif
