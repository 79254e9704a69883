/*
 * Growth inside code that has no source lines: an installed engine, a library or a driver. One
 * leaked texture makes a dozen of its stacks grow, and neither lines nor types can tie them
 * together. What does is that they grow in step.
 */
#include "finders/stairs/stairs.h"

#include "core/installed.h"
#include "core/site.h"

/* Chosen: how far two stairs may be apart at any time, as a share of their gains or in steps. */
static const double MOST_LAG = 0.2, LAG_IN_STEPS = 2;

enum { MOST_COMPARISONS = 32 };

/* Chosen: how small the bookkeeping of a library is beside the thing itself. */
enum { PARTS_IN_A_WHOLE = 16 };

/* Chosen: the share of the heap's peak below which uneven growth is taken for a small cache. */
enum { SLIGHT_PARTS_IN_PEAK = 1000 };

/* There is nothing at its site that the user could look up. */
static bool is_nameless(const struct stair *stair)
{
    const struct viz_frame *site = stair->site;
    return site &&
           (site->foreign ||
            (!site->line && (!site->function || (site->module && is_system_file(site->module)))));
}

/* The installed library that allocates for a source, or NULL. */
static const char *library_of(struct context *context, const struct stair *stair,
                              const struct stair_source *source)
{
    const char *executable = context_process(context, stair->timeline->process)->executable;
    const struct viz_stack *stack = context_stack(context, source->stack);
    for (size_t i = 0; i < stack->count; i++)
        if (frame_owner(stack->frames[i]) != OWNER_RUNTIME)
            return is_installed_library(stack->frames[i], executable) ? stack->frames[i]->module
                                                                      : NULL;
    return NULL;
}

static bool has_libraries_of(struct context *context, const struct stair *leader,
                             const struct stair *other)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct stair_source, source, leader->sources)
        g_hash_table_add(libraries, (void *)library_of(context, leader, source));
    g_hash_table_remove(libraries, NULL);
    EACH_POINTER (const struct stair_source, source, other->sources)
        if (staircase_has_step(source->changes, other->staircase->cycles) &&
            !g_hash_table_contains(libraries, library_of(context, other, source)))
            return false;
    return g_hash_table_size(libraries) > 0;
}

static bool is_mostly_lost(const struct stair *stair)
{
    int64_t lost = 0;
    EACH_POINTER (const struct stair_source, source, stair->sources)
        lost += source->lost_count;
    return lost * 2 > stair->staircase->kept.count;
}

/* The things that it gained from one epoch to another, which may be of another timeline. */
static double gained_between(const struct stair *stair, int64_t start, int64_t end)
{
    const struct staircase *staircase = stair->staircase;
    unsigned first = timeline_index(stair->timeline, start);
    unsigned last = timeline_index(stair->timeline, end);
    if (staircase->is_turnover)
        return (double)(staircase->live[last].count - staircase->live[first].count);
    double gained = 0;
    for (unsigned i = first + 1; i <= last; i++)
        gained += (double)staircase->survivors[i].count;
    return gained;
}

static int64_t epoch_of(const struct stair *stair, unsigned index)
{
    return timeline_waypoint(stair->timeline, index)->epoch;
}

/* Over the time in which both are judged, but for the first step, which may come with set-up. */
static bool is_in_step(const struct stair *a, const struct stair *b)
{
    const struct staircase *own = a->staircase, *theirs = b->staircase;
    int64_t start = MAX(epoch_of(a, own->verdict.began), epoch_of(b, theirs->verdict.began));
    int64_t end = MIN(epoch_of(a, own->judged), epoch_of(b, theirs->judged));
    double all = gained_between(a, start, end), their_all = gained_between(b, start, end);
    double lag = MAX(MOST_LAG, LAG_IN_STEPS / MIN(own->steps, theirs->steps));
    unsigned first = timeline_index(a->timeline, start), last = timeline_index(a->timeline, end);
    for (unsigned i = first; i < last; i += 1 + last / MOST_COMPARISONS) {
        double share = gained_between(a, start, epoch_of(a, i)) / MAX(all, 1);
        if (fabs(share - gained_between(b, start, epoch_of(a, i)) / MAX(their_all, 1)) > lag)
            return false;
    }
    return all > 0 && their_all > 0;
}

bool stair_is_hidden_part(struct context *context, const struct stair *leader,
                          const struct stair *other)
{
    struct amount whole = leader->staircase->kept, part = other->staircase->kept;
    if (MIN(stair_source(leader)->matter, stair_source(other)->matter) < MATTER_HEAP ||
        amount_compare(whole, part) < 0 || is_mostly_lost(leader) != is_mostly_lost(other))
        return false;
    bool is_unrelated = is_nameless(other)
                            ? !is_nameless(leader) && !has_libraries_of(context, leader, other)
                            : part.bytes > whole.bytes / PARTS_IN_A_WHOLE ||
                                  !has_libraries_of(context, leader, other);
    /* A table grows in leaps. */
    return !is_unrelated &&
           (stair_is_swelling(other) || stair_is_swelling(leader) || is_in_step(leader, other));
}

bool stair_is_slight(struct context *context, const struct stair *stair)
{
    const struct timeline *timeline = stair->timeline;
    int64_t peak = context_process(context, timeline->process)->peak_heap_bytes;
    for (unsigned i = 0; i <= stair->followers->len; i++) {
        const struct stair *part = stair_part(stair, i);
        const struct stair_source *source = stair_source(part);
        if (part->timeline->has_marks || source->matter != MATTER_HEAP ||
            part->staircase->gained.bytes >= peak / SLIGHT_PARTS_IN_PEAK ||
            (part->staircase->verdict.shape == STEPS_EQUAL &&
             part->staircase->verdict.began <= part->staircase->cycles / 4 + 1) ||
            !(is_nameless(part) || library_of(context, part, source)))
            return false;
    }
    return true;
}
