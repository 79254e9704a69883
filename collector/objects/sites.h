/* Exact totals of objects and references, by the stack that made them and the epoch of birth. */
#ifndef COLLECTOR_OBJECT_SITES_H
#define COLLECTOR_OBJECT_SITES_H

#include "objects/model.h"
#include "state/windows.h"

/* Also a change, with wrapping sums. */
struct amount {
    uint64_t count, bytes, gpu_bytes;
};

struct object_site {
    uint32_t id;
    enum site_counts counts;
    const char *type, *tag;
    stack_id stack;
    bool kept, changed, is_in_epoch;
    struct group_set *groups; /* NULL for references */
    struct amount live, stored;
    struct amount young; /* what is left of the current epoch */
    struct trail trail;
    uint64_t total, peak_count, peak_bytes, late, guessed;
    stack_id end_stack; /* leads the vote by end_lead */
    uint32_t end_lead;
    stack_id block_stack;
    bool has_example;        /* one of its live objects is being looked for among the blocks */
    stack_id sure_end_stack; /* the latest release that could have meant no other take */
};

struct object_sites *object_sites_new(struct process *process);
void object_sites_free(struct object_sites *sites);
void object_sites_store(struct object_sites *sites, const struct snapshot *snapshot);

/* `type` is a text of the run. */
struct object_site *object_site_find(struct object_sites *sites, enum site_counts counts,
                                     const char *type, stack_id stack, const struct scope *scope);

/* One more was born in the current epoch, or one has ended. */
void object_site_add(struct object_sites *sites, struct object_site *site, uint64_t bytes);
void object_site_remove(struct object_sites *sites, struct object_site *site, uint32_t born_epoch,
                        struct amount amount);
void object_site_change(struct object_sites *sites, struct object_site *site, uint32_t born_epoch,
                        struct amount change);

/* One of its objects lies in a block from this stack. */
void object_site_lies_in(struct object_sites *sites, struct object_site *site, stack_id allocated);

/* Counts a vote for the usual destruction or release. */
void object_site_ended_at(struct object_site *site, stack_id stack);

#endif
