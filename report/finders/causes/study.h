/* What the files of this folder share while they look for the causes in one process. */
#ifndef REPORT_CAUSES_STUDY_H
#define REPORT_CAUSES_STUDY_H

#include "analyses/owners/tree.h"
#include "finders/stairs/stairs.h"

/* A stair of heap blocks, which may be the follower of another. */
struct growth {
    const struct stair *stair;
    struct finding *finding; /* the settled one that reports it */
    bool leads;              /* that finding was made from this very stair */
    bool is_explained;
    bool is_lost;         /* some of its blocks are, in a snapshot */
    int64_t count, bytes; /* that its groups gained, in all causes together */
};

/* The most snapshots that are compared at once. */
enum { MOST_AGES = 6 };

/* A level that only goes up and down rises this often in a row once in 120 times. */
enum { ENOUGH_STEPS = 4 };

/* How a group changed from an early snapshot to its own. */
struct gain {
    struct growth *growth; /* of its site, or NULL */
    int64_t count, bytes;
    int64_t steps[MOST_AGES - 1]; /* its bytes again, from each snapshot to the next */
    unsigned step_count;
    int64_t early_count, early_bytes;
    bool multiplies;        /* its site grows, and by more blocks, not by larger ones */
    const GPtrArray *alike; /* the groups in its place, in all the snapshots that were compared */
    struct cause *cause;
};

/* What one stair adds to one cause. */
struct portion {
    struct growth *growth;
    int64_t count, bytes, steps[MOST_AGES - 1];
    unsigned step_count;
};

struct cause {
    const struct heap_tree *heap;
    GPtrArray *groups;  /* those that grew, holders first */
    struct cause *into; /* the cause that it turned out to be a part of */

    /* Of growth that something holds. */
    const struct heap_field *holder; /* the container, list or pointer that is being filled */
    const struct heap_group
        *entry; /* the topmost blocks that pile up; NULL if buffers only swell */

    bool is_one_of_many; /* buffers that its holder has, and so not the holder's own storage */

    /* Of a loss. */
    struct finding *lost;         /* may be NULL if only snapshots saw it */
    const struct heap_group *top; /* hangs from the root of lost blocks or of cycles */

    /* What is kept. */
    const char *type;
    const struct heap_group *kept;  /* the blocks that the type is taken from */
    const struct heap_field *owner; /* where its path ends */
    bool is_counted;                /* each of those blocks has one instance */
    bool has_own_objects;           /* it is more than entries that point elsewhere */

    /* Who is to blame. */
    const struct viz_frame *line;
    const struct viz_stack *stack;
    GPtrArray *suspects;
    enum confidence confidence;
};

struct study {
    struct context *context;
    uint32_t process;
    GArray *snapshots;
    GPtrArray *growths, *losses; /* struct growth; the settled findings of lost blocks */
    GPtrArray *trees, *causes, *tallies;
    GHashTable *gains; /* by group */
};

/* comparison.c */

const struct heap_tree *study_tree(struct study *study, const struct heap_snapshot *snapshot);

/* Notes the gains in the snapshot that best shows this growth, and returns that; NULL if none does.
 */
const struct heap_tree *study_compare(struct study *study, const struct growth *growth);

/* Never NULL: a group that was not compared gained nothing. */
const struct gain *gain_of(const struct study *study, const struct heap_group *group);

/* Equal for the same field in different snapshots. */
uint64_t place_of(const struct heap_field *field);

/* holders.c */

struct cause *cause_new(struct study *study, const struct heap_tree *heap);
void cause_free(struct cause *cause);
struct cause *cause_root(struct cause *cause);
void cause_join(struct cause *into, struct cause *part);

/* An array of struct portion, which the caller frees. */
GArray *cause_portions(const struct study *study, const struct cause *cause);

/* Gives each group that grew to a cause, and each growth that it can to the causes. */
void holders_find(struct study *study, const struct heap_tree *heap);

/* The cause that a group grew for, or NULL. */
struct cause *cause_of(const struct study *study, const struct heap_group *group);

/* The bytes that its groups gained. */
int64_t cause_bytes(const struct study *study, const struct cause *cause);

/* consequences.c */

/* Folds a container's buffers and buckets into the cause that fills it most. */
void consequences_fold_storage(struct study *study);

/* Folds second owners, onlookers and what was lost in the end into the causes that they follow. */
void consequences_fold(struct study *study);

/* losses.c */

/* Makes a cause of each finding of lost blocks that the last snapshot shows. */
void causes_add_losses(struct study *study);
struct cause *loss_of(struct study *study, const struct heap_tree *heap,
                      const struct heap_group *top);

/* Whether this pointer closes a cycle of smart pointers. */
bool is_owning_cycle(const struct heap_share *closer);

/* The first such pointer to `top`, or NULL. */
const struct heap_share *owning_cycle_of(const struct heap_group *top);

/* Names the pointer to make weak. */
char *cycle_advice(const struct heap_tree *heap, const struct heap_share *closer);

/* kept.c */

void cause_name_kept(const struct study *study, struct cause *cause);

/* The section for finding->holders, or NULL. */
struct viz_node *cause_show_holders(const struct cause *cause);

/* lines.c */

/* The line at which a lambda was written, or NULL. */
const struct viz_frame *lambda_line(const struct study *study, const struct heap_group *lambda);

/* Gives each cause its line, and joins those that have the same. */
void causes_blame(struct study *study);

/* present.c */

/* Adds the finding that stands for these parts, which are settled findings. */
struct finding *cause_present(const struct study *study, const struct cause *cause,
                              const GPtrArray *parts, struct findings *findings);

/* Gives it the worst severity and outcome of its parts, and the signature of the first. */
void cause_take_verdict(struct finding *finding);

/* The first step may be too short to show a rise. */
static inline bool rises_steadily(const int64_t *steps, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (steps[i] < (i > 0))
            return false;
    return true;
}

/* A function object that lies inside a std::function. */
static inline bool is_inline_lambda(const struct heap_group *group)
{
    return !group->count && heap_is_lambda(group);
}

#endif
