/* What a library keeps current on each thread, such as a GL context, and what is bound in it. */
#ifndef COLLECTOR_PROBE_SCOPES_H
#define COLLECTOR_PROBE_SCOPES_H

#include <probe_set.h>

struct probe_scopes *probe_scopes_new(void);
void probe_scopes_free(struct probe_scopes *scopes);

/* `type` is a scope, and `shares` another of them, or 0. */
void probe_scopes_create(struct probe_scopes *scopes, const struct probe_type *type,
                         uint64_t handle, uint64_t shares);
void probe_scopes_enter(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                        uint64_t handle);

/* For the rest, `type` is one that lives in a scope, or in none. */

/* The number of the space in which its objects are named on this thread; 0 outside a scope. */
uint64_t probe_scopes_space(const struct probe_scopes *scopes, const struct probe_type *type,
                            uint32_t tid);

/* Each unit has its own slots. */
struct slot {
    uint64_t unit, number;
};

void probe_scopes_select(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                         uint64_t unit);
uint64_t probe_scopes_selected(const struct probe_scopes *scopes, const struct probe_type *type,
                               uint32_t tid);
void probe_scopes_bind(struct probe_scopes *scopes, const struct probe_type *type, uint32_t tid,
                       struct slot slot, uint64_t value);
uint64_t probe_scopes_bound(const struct probe_scopes *scopes, const struct probe_type *type,
                            uint32_t tid, struct slot slot);

#endif
