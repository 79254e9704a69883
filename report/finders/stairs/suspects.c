/*
 * References without a holder have no line, and after a tidy teardown they all balance. The line
 * that took about as many as piled up is the likeliest; one that took fewer cannot be it.
 */
#include "finders/stairs/stairs.h"

#include "core/site.h"
#include "core/stack_lines.h"
#include "finders/stairs/suspects.sql.h"

enum { MOST_SUSPECTS = 5 };

/* Chosen: a line is close if its takes are within this share of what was kept. */
static const double CLOSE = 0.25;

struct calls {
    const struct viz_stack *stack;
    int64_t stack_id, count;
    const void *user_path;
    double distance; /* of its count from what was kept, as a share; infinite if it is cleared */
    size_t shared_callers; /* with a release that was made just as often, and so may be its own */
};

static int likeliest_first(const void *left, const void *right)
{
    const struct calls *a = left, *b = right;
    return ORDER(MAX(a->distance, CLOSE), MAX(b->distance, CLOSE))
               ?: ORDER(a->shared_callers, b->shared_callers) ?: ORDER(a->distance, b->distance);
}

/* An unrolled loop has several stacks with the same lines, and so has push_back. */
static bool is_same_call(const struct calls *a, const struct calls *b)
{
    return a->user_path ? a->user_path == b->user_path : stack_equal(a->stack, b->stack);
}

static void add_calls(GArray *all, struct calls calls)
{
    EACH (struct calls, like, all) {
        if (is_same_call(like, &calls)) {
            like->count += calls.count;
            return;
        }
    }
    g_array_append_val(all, calls);
}

static void load_calls(struct context *context, const struct stair *stair, int64_t witness,
                       GArray *takes, GArray *releases)
{
    EACH_ROW (row, sql_calls(context->record, stair->timeline->process, stair_source(stair)->type,
                             witness)) {
        struct calls calls = {context_stack(context, row->stack), row->stack, .count = row->count};
        calls.user_path = stack_user_path(calls.stack);
        add_calls(calls.count > 0 ? takes : releases, calls);
    }
}

static int64_t count_from(const GArray *all, const struct calls *model)
{
    EACH (const struct calls, calls, all)
        if (is_same_call(calls, model))
            return llabs(calls->count);
    return 0;
}

/* The teardown's release ended the kept objects. The guilty line took those very objects. */
static void clear_absent(struct context *context, const struct stair *objects, GArray *takes,
                         const GArray *releases)
{
    const struct stair_source *source = stair_source(objects);
    const struct last_end_row *row = sql_last_end(context->record, source->id);
    if (!row || source->final_count)
        return;
    const struct viz_stack *end = context_stack(context, row->ended_stack);
    const struct calls *last = NULL;
    EACH (const struct calls, release, releases)
        if (!last ||
            stack_shared_callers(release->stack, end) > stack_shared_callers(last->stack, end))
            last = release;
    if (!last)
        return;
    g_autoptr(GArray) their_takes = g_array_new(FALSE, FALSE, sizeof(struct calls));
    g_autoptr(GArray) their_releases = g_array_new(FALSE, FALSE, sizeof(struct calls));
    load_calls(context, objects, last->stack_id, their_takes, their_releases);
    double needed = (1 - CLOSE) * (double)count_from(their_releases, last);
    EACH (struct calls, take, takes)
        if ((double)count_from(their_takes, take) < needed)
            take->distance = INFINITY;
}

static GArray *rank_takes(struct context *context, const struct stair *stair,
                          const struct stair *leader)
{
    g_autoptr(GArray) releases = g_array_new(FALSE, FALSE, sizeof(struct calls));
    GArray *takes = g_array_new(FALSE, FALSE, sizeof(struct calls));
    load_calls(context, stair, 0, takes, releases);
    double kept = (double)MAX(stair->staircase->kept.count, 1);
    EACH (struct calls, take, takes) {
        double excess = (double)take->count / kept - 1;
        take->distance = excess < -CLOSE ? INFINITY : fabs(excess);
        EACH (const struct calls, release, releases)
            if (release->count == -take->count)
                take->shared_callers =
                    MAX(take->shared_callers, stack_shared_callers(take->stack, release->stack));
    }
    if (leader != stair)
        clear_absent(context, leader, takes, releases);
    g_array_sort(takes, likeliest_first);
    return takes;
}

bool stair_has_close_suspect(struct context *context, const struct stair *stair,
                             const struct stair *leader)
{
    g_autoptr(GArray) takes = rank_takes(context, stair, leader);
    return takes->len && g_array_index(takes, struct calls, 0).distance <= CLOSE;
}

void stair_name_suspects(struct context *context, const struct stair *stair,
                         const struct stair *leader, struct finding *finding)
{
    g_autoptr(GArray) takes = rank_takes(context, stair, leader);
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
