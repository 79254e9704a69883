/*
 * With neither marks nor frames, a loop that fills a table looks like cycles that leak. But a cycle
 * does work: it makes and frees more than it keeps, or it takes its time. And it runs the same code
 * as the one before.
 */
#include "finders/stairs/stairs.h"

/* Chosen: the steps and the work without which growth is taken for filling. */
enum { FEWEST_STEPS = 5, FREED_FOR_EACH_KEPT = 3 };

/* Chosen: even a slow loop that only fills takes no longer than this, in a run that is not brief.
 */
enum { NS_TO_FILL_A_THING = 50000, NS_TO_FILL_A_BYTE = 4, BRIEF_NS = 200000000 };

/* Chosen. A newcomer is a stack that first keeps something in the second half of the run. */
enum { FEWEST_NEWCOMERS = 16, STACKS_PER_RECURRING_ONE = 10 };
static const double NEWCOMER_SHARE = 0.15;

/* Chosen: in a program with phases, uneven growth needs a step in this share of the windows. */
static const double STEADY_SHARE = 0.9;

/* What was made and not kept. A container's reallocations are part of the filling. */
struct work {
    double things, references, bytes;
};

static void add_work(struct work *work, enum matter matter, double count, double bytes)
{
    *(matter == MATTER_REFERENCES ? &work->references : &work->things) += count;
    work->bytes += matter_is_block(matter) ? bytes : 0;
}

static void subtract_kept(struct work *work, const struct stair *stair)
{
    struct amount kept = stair->staircase->kept;
    enum matter matter = stair_source(stair)->matter;
    if (!stair->staircase->is_turnover)
        add_work(work, matter, -(double)kept.count, -(double)kept.bytes);
    for (unsigned i = 0; stair->staircase->is_turnover && i < stair->sources->len; i++) {
        const struct stair_source *source = stair->sources->pdata[i];
        add_work(work, matter, -(double)source->total_count, -(double)source->total_bytes);
    }
}

/* The program spends most of its time on something else, such as waiting for the next request. */
static bool takes_its_time(const struct timeline *timeline, const GPtrArray *found, unsigned first)
{
    double filling_ns = 0;
    for (unsigned i = first; i < found->len; i++) {
        const struct staircase *staircase = ((const struct stair *)found->pdata[i])->staircase;
        double share =
            (double)(staircase->judged - staircase->verdict.began + 1) / staircase->cycles;
        filling_ns += ((double)staircase->gained.count * NS_TO_FILL_A_THING +
                       (double)staircase->gained.bytes * NS_TO_FILL_A_BYTE) /
                      share;
    }
    return timeline->duration_ns > BRIEF_NS && filling_ns < (double)timeline->duration_ns;
}

static bool is_filling(const struct stair *stair, struct work work, bool is_slow)
{
    const struct staircase *staircase = stair->staircase;
    if (staircase->steps < FEWEST_STEPS && staircase->verdict.shape != STEPS_DOUBLING)
        return true;
    bool of_references = stair_source(stair)->matter == MATTER_REFERENCES;
    double freed = work.things + (of_references ? work.references : 0);
    double kept = staircase->is_turnover ? MAX(staircase->steps, staircase->kept.count)
                                         : (double)staircase->kept.count;
    return !is_slow && freed < FREED_FOR_EACH_KEPT * kept &&
           (staircase->kept.bytes <= 0 || work.bytes < (double)staircase->kept.bytes);
}

/* A compiler or a script goes through phases, so new stacks still turn up in its second half. */
static bool has_phases(const struct timeline *timeline, const GPtrArray *sources)
{
    unsigned keepers = 0, newcomers = 0;
    EACH_POINTER (const struct stair_source, source, sources) {
        unsigned earliest = UINT_MAX;
        EACH (const struct change, change, source->changes)
            earliest = MIN(earliest, change->born);
        keepers += source->changes->len > 0;
        newcomers += source->changes->len > 0 && earliest > timeline->waypoints->len / 2 + 1;
    }
    return newcomers >= FEWEST_NEWCOMERS && newcomers >= NEWCOMER_SHARE * keepers;
}

/* A leak that is spread over many stacks keeps bringing new ones, and that is no phase. */
static GPtrArray *without_spread_leaks(const GPtrArray *sources, const GPtrArray *found,
                                       unsigned first)
{
    g_autoptr(GHashTable) spread = g_hash_table_new(NULL, NULL);
    for (unsigned i = first; i < found->len; i++) {
        const struct stair *stair = found->pdata[i];
        bool is_regular = stair->staircase->steps * 2 >
                          stair->staircase->cycles - stair->staircase->verdict.began;
        for (unsigned j = 0; is_regular && j < stair->sources->len; j++)
            g_hash_table_add(spread, stair->sources->pdata[j]);
    }
    GPtrArray *rest = g_ptr_array_new();
    EACH_POINTER (struct stair_source, source, sources)
        if (!g_hash_table_contains(spread, source))
            g_ptr_array_add(rest, source);
    return rest;
}

static bool is_steady(const struct staircase *staircase)
{
    return staircase->verdict.shape == STEPS_EQUAL ||
           staircase->steps >= STEADY_SHARE * (staircase->cycles - 1);
}

/* One long call, such as a driver's start, keeps something from each of many stacks in turn. */
static bool is_of_one_offs(const struct stair *stair)
{
    unsigned recurring = 0, span = stair->staircase->cycles - stair->staircase->verdict.began;
    EACH_POINTER (const struct stair_source, source, stair->sources) {
        unsigned earliest = UINT_MAX, latest = 0;
        EACH (const struct change, change, source->changes) {
            earliest = MIN(earliest, change->born);
            latest = MAX(latest, change->born);
        }
        recurring += latest > earliest && (latest - earliest) * 3 > span;
    }
    return stair->sources->len >= FEWEST_NEWCOMERS &&
           recurring * STACKS_PER_RECURRING_ONE < stair->sources->len;
}

/* What mostly grew before is seen better in the whole run, where phases show. */
static bool goes_on_from_start(const struct stair *stair)
{
    return stair->timeline->clock == WINDOWS_AFTER_START &&
           amount_compare(stair->staircase->live[1], stair->staircase->gained) > 0;
}

void stairs_mark_filling(const struct timeline *timeline, const GPtrArray *sources,
                         GPtrArray *found, unsigned first)
{
    struct work work = {0};
    EACH_POINTER (const struct stair_source, source, sources)
        /* What start-up made once is no work, such as the C++ runtime's reserve. */
        if (source->total_count >= FEWEST_STEPS || source->changes->len > 0)
            add_work(&work, source->matter, (double)source->total_count,
                     (double)source->total_bytes);
    for (unsigned i = first; i < found->len; i++)
        subtract_kept(&work, found->pdata[i]);
    g_autoptr(GPtrArray) others = without_spread_leaks(sources, found, first);
    bool is_phased = has_phases(timeline, others);
    bool is_slow = takes_its_time(timeline, found, first);
    for (unsigned i = first; i < found->len; i++) {
        struct stair *stair = found->pdata[i];
        stair->is_filling =
            is_filling(stair, work, is_slow) || goes_on_from_start(stair) ||
            is_of_one_offs(stair) ||
            ((is_phased || has_phases(timeline, stair->sources)) && !is_steady(stair->staircase));
    }
}
