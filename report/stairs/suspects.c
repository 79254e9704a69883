/*
 * References without a holder have no line, and after a tidy teardown they all balance. The line
 * that took about as many as piled up is the likeliest; one that took fewer cannot be it.
 */
#include "stairs/stairs.h"

#include "core/site.h"
#include "core/stack_lines.h"
#include "stairs/suspects.sql.h"

enum { MOST_SUSPECTS = 5 };

static const double CLOSE = 0.25; /* of what was kept */

struct calls {
    const struct viz_stack *stack;
    int64_t count;
    double distance;
    size_t kinship; /* with a release that was made just as often */
};

static int likeliest_first(const void *left, const void *right)
{
    const struct calls *a = left, *b = right;
    return ORDER(MAX(a->distance, CLOSE), MAX(b->distance, CLOSE))
               ?: ORDER(a->kinship, b->kinship) ?: ORDER(a->distance, b->distance);
}

/* An unrolled loop has several stacks with the same lines. */
static void add_calls(GArray *all, struct calls calls)
{
    EACH (struct calls, like, all) {
        if (stack_equal(like->stack, calls.stack)) {
            like->count += calls.count;
            return;
        }
    }
    g_array_append_val(all, calls);
}

static GArray *rank_takes(struct context *context, const struct stair *stair)
{
    g_autoptr(GArray) releases = g_array_new(FALSE, FALSE, sizeof(struct calls));
    GArray *takes = g_array_new(FALSE, FALSE, sizeof(struct calls));
    struct query *row = record_query(context->record, SQL_calls, "us", stair->timeline->process,
                                     stair_source(stair)->type);
    while (query_next(row)) {
        struct calls calls = {.stack = context_stack(context, query_int(row, 0)),
                              .count = query_int(row, 1)};
        add_calls(calls.count > 0 ? takes : releases, calls);
    }
    double kept = (double)MAX(stair->staircase->kept.count, 1);
    EACH (struct calls, take, takes) {
        double excess = (double)take->count / kept - 1;
        take->distance = excess < -CLOSE ? INFINITY : fabs(excess);
        EACH (const struct calls, release, releases)
            if (release->count == -take->count)
                take->kinship =
                    MAX(take->kinship, stack_shared_callers(take->stack, release->stack));
    }
    g_array_sort(takes, likeliest_first);
    return takes;
}

void stair_name_suspects(struct context *context, const struct stair *stair,
                         struct finding *finding)
{
    g_autoptr(GArray) takes = rank_takes(context, stair);
    if (!takes->len)
        return;
    const struct calls *ranked = &g_array_index(takes, struct calls, 0);
    double limit = ranked[0].distance <= CLOSE ? CLOSE
                   : isinf(ranked[0].distance) ? INFINITY
                                               : G_MAXDOUBLE;
    struct site_chooser *chooser = site_chooser_for_references(context);
    for (unsigned i = 0; i < takes->len; i++)
        site_chooser_add(chooser, ranked[i].stack, ranked[i].distance <= limit);
    GPtrArray *suspects = finding->suspects;
    for (unsigned i = 0; i < takes->len && suspects->len < MOST_SUSPECTS; i++) {
        void *line = (void *)site_chooser_pick(chooser, ranked[i].stack);
        if (ranked[i].distance <= limit && line && !g_ptr_array_find(suspects, line, NULL))
            g_ptr_array_add(suspects, line);
    }
    site_chooser_free(chooser);
    finding->stack = ranked[0].stack;
    finding->site = suspects->len ? suspects->pdata[0] : NULL;
    finding->confidence = suspects->len == 1 ? CONFIDENCE_INFERRED : CONFIDENCE_AMBIGUOUS;
    if (suspects->len == 1)
        g_ptr_array_set_size(suspects, 0);
}
