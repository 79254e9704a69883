/* Finds the line behind wasteful calls, given the stacks that waste and those that do not. */
#ifndef REPORT_WASTE_CULPRITS_H
#define REPORT_WASTE_CULPRITS_H

#include "analyses/history/history.h"
#include "core/stack_lines.h"
#include "findings/finding.h"

struct culprits *culprits_new(struct context *context);
struct culprits *culprits_for_references(struct context *context); /* skips retain() and the like */
void culprits_free(struct culprits *culprits);

/* Accuse first: excusing a stack that was accused does nothing. */
void culprits_accuse(struct culprits *culprits, const struct viz_stack *stack);
void culprits_excuse(struct culprits *culprits, const struct viz_stack *stack);
void culprits_excuse_loads(struct culprits *culprits, const struct history *history);
const struct viz_frame *culprits_site(struct culprits *culprits, const struct viz_stack *stack);

/* What one stack contributed. */
struct share {
    const struct viz_stack *stack;
    const char *type, *key, *tag, *pool;
    int64_t count, bytes;
    const struct viz_frame *site; /* set by culprits_main */
};

enum weight { BY_COUNT, BY_BYTES };

static inline int64_t share_weight(const struct share *share, enum weight weight)
{
    return weight == BY_BYTES ? share->bytes : share->count;
}

/* Adds up the shares of equal stacks, and sorts them, heaviest first. */
void shares_fold(GArray *shares, enum weight weight);

/*
 * The heaviest of folded shares, with the sums of all that have its site. If those explain no
 * more than half, the site moves out to the first caller that does.
 */
struct share culprits_main(struct culprits *culprits, GArray *shares, enum weight weight);

/* Adds a finding for a share that has its site. */
struct finding *findings_add_share(struct findings *findings, enum kind kind,
                                   const struct history *history, const struct share *share);

#endif
