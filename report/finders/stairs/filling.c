/*
 * With neither marks nor frames, a loop that fills a table looks like cycles that leak. But a cycle
 * does work: it makes and frees more than it keeps. And it runs the same code as the one before.
 */
#include "finders/stairs/stairs.h"

/* Chosen: the steps and the work without which growth is taken for filling. */
enum { FEWEST_STEPS = 5, FREED_FOR_EACH_KEPT = 3 };

/* Chosen. A newcomer is a stack that first keeps something in the second half of the run. */
enum { FEWEST_NEWCOMERS = 16 };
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

static bool is_filling(const struct stair *stair, struct work work)
{
    const struct staircase *staircase = stair->staircase;
    if (staircase->steps < FEWEST_STEPS && staircase->verdict.shape != STEPS_DOUBLING)
        return true;
    bool of_references = stair_source(stair)->matter == MATTER_REFERENCES;
    double freed = work.things + (of_references ? work.references : 0);
    double kept = staircase->is_turnover ? MAX(staircase->steps, staircase->kept.count)
                                         : (double)staircase->kept.count;
    return freed < FREED_FOR_EACH_KEPT * kept &&
           (staircase->kept.bytes <= 0 || work.bytes < (double)staircase->kept.bytes);
}

/* A compiler or a script goes through phases, so new stacks still turn up in its second half. */
static bool has_phases(const struct timeline *timeline, const GPtrArray *sources)
{
    unsigned keepers = 0, newcomers = 0;
    EACH_POINTER (const struct stair_source, source, sources) {
        const GArray *changes = source->changes;
        unsigned earliest = UINT_MAX;
        for (unsigned k = 0; k < changes->len; k++)
            earliest = MIN(earliest, g_array_index(changes, struct change, k).born);
        keepers += changes->len > 0;
        newcomers += changes->len > 0 && earliest > timeline->waypoints->len / 2 + 1;
    }
    return newcomers >= FEWEST_NEWCOMERS && newcomers >= NEWCOMER_SHARE * keepers;
}

static bool is_steady(const struct staircase *staircase)
{
    return staircase->verdict.shape == STEPS_EQUAL ||
           staircase->steps >= STEADY_SHARE * (staircase->cycles - 1);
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
    bool is_phased = has_phases(timeline, sources);
    for (unsigned i = first; i < found->len; i++) {
        struct stair *stair = found->pdata[i];
        stair->is_filling = is_filling(stair, work) || (is_phased && !is_steady(stair->staircase));
    }
}
