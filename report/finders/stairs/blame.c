#include <stdio.h> //DBG
/* Chooses the line to blame for each bundle, and says where that line may be innocent. */
#include "finders/stairs/members.h"

#include "core/names.h"
#include "core/site.h"
#include "core/stack_lines.h"

/* Chosen: a stack that kept fewer things may just have had few calls. */
enum { ENOUGH_TO_CLEAR = 5 };

/* Looking for a pool takes a pass over all members. */
enum { MOST_POOL_CHECKS = 200 };

bool member_is_undecided(const struct stair_search *search, const struct member *member)
{
    int64_t most = member->fates[FATE_KEPT_LATE] ? search->timeline->waypoints->len / 2 : 0;
    return !member->is_claimed && member->has_step && !member->fates[FATE_ENDED] &&
           member->live.count < MAX(most, ENOUGH_TO_CLEAR);
}

static bool is_like_xmalloc(const struct stair_search *search, const struct member *member)
{
    return matter_is_block(search->matter) &&
           site_of(member->stack) != site_of_memory(member->stack);
}

static struct site_chooser *new_chooser(const struct stair_search *search)
{
    struct site_chooser *chooser = search->matter == MATTER_REFERENCES
                                       ? site_chooser_for_references(search->context)
                                       : site_chooser_new(search->context);
    EACH_POINTER (const struct member, member, search->members)
        if (!member_is_undecided(search, member) || is_like_xmalloc(search, member))
            site_chooser_add(chooser, member->stack, member->is_claimed);
    return chooser;
}

static bool all_pass(const struct bundle *bundle, const struct viz_frame *line)
{
    EACH_POINTER (const struct member, member, bundle->members)
        if (!stack_has(member->stack, line))
            return false;
    return true;
}

/* How many of their innermost lines all members have in common. */
static unsigned shared_lines(const struct bundle *bundle)
{
    const struct member *first = bundle->members->pdata[0];
    unsigned shared = MEMBER_LINES;
    EACH_POINTER (const struct member, member, bundle->members)
        for (unsigned i = 0; i < shared; i++)
            if (!member->lines[i] || member->lines[i] != first->lines[i])
                shared = i;
    return shared;
}

/* A bundle is one cause, so the blame cannot go past the lines that all of it shares. */
static void choose_cause(const struct site_chooser *chooser, struct bundle *bundle)
{
    const struct member *first = bundle->members->pdata[0];
    unsigned shared = shared_lines(bundle), depth = 0;
    bundle->cause = site_chooser_pick(chooser, first->stack);
    while (depth < MEMBER_LINES && first->lines[depth] != bundle->cause)
        depth++;
    if (bundle->members->len == 1 || depth < shared ||
        (shared == MEMBER_LINES && all_pass(bundle, bundle->cause)))
        return;
    bundle->cause = first->lines[MAX(shared, 1) - 1];
    bundle->doubt = DOUBT_SHARED_LINE;
}

static bool never_frees(const struct stair_search *search, const struct viz_frame *line)
{
    EACH_POINTER (const struct member, member, search->members)
        if (!member->source->had_all_at_once && stack_has(member->stack, line))
            return false;
    return true;
}

static bool is_named_like_pool(const char *function)
{
    static const char *const words[] = {"pool",    "slot",   "slab",    "recycle", "reuse",
                                        "acquire", "obtain", "reserve", "refill",  NULL};
    g_auto(GStrv) own = name_words(function);
    for (char **word = own; *word; word++)
        if (g_strv_contains(words, *word))
            return true;
    return false;
}

/* A pool first grows to the depth of its busiest caller, and then by what is kept. */
static bool began_deeper(const struct stair_search *search, const struct bundle *bundle)
{
    struct staircase *staircase = members_sum(search, bundle->members);
    int64_t first = staircase->survivors[1].count, largest = 0;
    for (unsigned cycle = 2; cycle <= staircase->cycles; cycle++)
        largest = MAX(largest, staircase->survivors[cycle].count);
    staircase_free(staircase);
    return first > largest;
}

/*
 * A pool allocates only when it has no free slot, for whichever caller then comes. The caller that
 * keeps the slots may never be on a stack. The heap shows no more of this than that nothing is
 * freed.
 */
static bool may_be_recycled(const struct stair_search *search, const struct bundle *bundle)
{
    const struct member *first = bundle->members->pdata[0];
    const struct viz_frame *pool = bundle->cause;
    for (unsigned i = 1; i < MEMBER_LINES && first->lines[i]; i++)
        pool = first->lines[i] == bundle->cause ? first->lines[i - 1] : pool;
    return first->lines[1] && never_frees(search, pool) &&
           (is_named_like_pool(pool->function) || began_deeper(search, bundle));
}

void bundles_blame(struct stair_search *search)
{
    if (!search->bundles->len)
        return;
    struct site_chooser *chooser = new_chooser(search);
    unsigned checks = 0;
    EACH (struct bundle, bundle, search->bundles) {
        choose_cause(chooser, bundle);
        if (getenv("DBG")) {
            struct staircase *z = members_sum(search, bundle->members);
            const struct member *q = bundle->members->pdata[0];
            fprintf(stderr, "S %s %s n=%d s=%d sh=%d lv=%d b=%d j=%d:", q->lines[0]->function,
                    q->lines[1] ? q->lines[1]->function : "", bundle->members->len,
                    bundle->verdict.strength, z->verdict.shape, z->is_turnover, z->verdict.began,
                    z->judged);
            for (unsigned c = 1; c <= z->cycles; c++)
                fprintf(stderr, " %ld",
                        !z->is_turnover ? z->survivors[c].count
                        : z->live[z->cycles].count < 3
                            ? (z->live[c].bytes - z->live[c - 1].bytes) / 16
                            : z->live[c].count - z->live[c - 1].count);
            fprintf(stderr, "\n");
            fprintf(stderr, "B %s:%d n=%d s=%d d=%d |", bundle->cause->function,
                    bundle->cause->line, bundle->members->len, bundle->verdict.strength,
                    bundle->doubt);
            int k = 0;
            EACH_POINTER (const struct member, m, bundle->members) {
                if (k++ > 5)
                    break;
                for (int i = 0; i < 3 && m->lines[i]; i++)
                    fprintf(stderr, " %s:%d", m->lines[i]->function, m->lines[i]->line);
                fprintf(stderr, " (%ld,%d);", m->live.count, m->alone);
            }
            fprintf(stderr, "\n");
        } // DBG
        if (matter_is_block(search->matter) && bundle->verdict.strength == STRENGTH_STRONG &&
            checks++ < MOST_POOL_CHECKS && may_be_recycled(search, bundle))
            bundle->doubt = DOUBT_RECYCLED;
    }
    site_chooser_free(chooser);
}
