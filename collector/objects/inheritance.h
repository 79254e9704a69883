/* Logs what a forked child does with inherited objects, so that its parent can be credited. */
#ifndef COLLECTOR_INHERITANCE_H
#define COLLECTOR_INHERITANCE_H

#include "objects/objects.h"

/* How far a process had got when it forked. */
struct fork_point {
    int64_t last_object;
    uint64_t takes, releases; /* creations and destructions included */
};

enum since_fork { SINCE_FORK_NOTHING, SINCE_FORK_RELEASES, SINCE_FORK_TAKES };

struct fork_point inheritance_fork(struct objects *parent);
enum since_fork inheritance_since(const struct objects *parent, struct fork_point fork);

/* Sees each object event before it is applied. */
void inheritance_count(struct objects *objects, const struct event *event);

/* The log outlasts the child's objects, and is the caller's to free. */
struct inheritance *inheritance_open_log(struct objects *child);
void inheritance_free(struct inheritance *log);
size_t inheritance_length(const struct inheritance *log);

/* Logs an event that found nothing of the child's own. Without a log, these do nothing. */
void inheritance_log(struct objects *child, const struct event *event);

/* Releases without a holder; a take is -1. With `may_end`, the last reference ends the object. */
void inheritance_log_releases(struct objects *child, uint64_t name, int64_t count, stack_id stack,
                              bool may_end);
void inheritance_log_end(struct objects *child, uint64_t name, stack_id stack);

/* Gives back in the parent, which has ended, what the child gave back. */
void inheritance_replay(struct objects *parent, struct fork_point fork,
                        const struct inheritance *log);

/* Marks as kept what the parent had at the fork. Gives the number of objects. */
size_t inheritance_keep_all(struct objects *parent, struct fork_point fork);

#endif
