/*
 * Looks at one source in two ways. By birth, a step is a cycle whose blocks outlive all that were
 * ever freed; that sees one small leak among much work. By level, a step is a rise that is never
 * undone; that sees a growing vector or backlog, whose old blocks are all freed.
 *
 * Either way the data are censored: if things have lived for 3 cycles and then ended, the last 3
 * cycles cannot be judged yet. That span is the view's lifetime.
 */
#include "finders/stairs/staircase.h"

#include <math.h>

/* Tuned: see usual_lifetime. */
enum { MOST_OUTLIERS = 2, OUTLIER_CALM = 3, SURVIVORS_PER_OUTLIER = 4 };

/* Tuned: the run must be this many times as long as the longest rise that was undone. */
enum { CALM_FOR_WARNING = 6, CALM_FOR_ERROR = 15 };

/* Chosen: blocks that live for over a fifth of the run may not have reached their steady number. */
enum { LIVES_TO_SETTLE = 5 };

/* Chosen: how much larger than the largest, and how much further apart than usual, a step may be.
 */
enum { LARGEST_STEP = 2, LONGEST_GAP = 3 };

/* Chosen: by how much the mean size of long-lived blocks must rise. */
static const double LEAST_SWELLING = 1.25;

/* Chosen: in standard errors, beyond which a random walk seldom goes. */
static const double LEAST_DRIFT = 2.5;

struct view {
    int64_t *sizes;
    unsigned lifetime; /* the most marks that anything lived across and then ended */
};

static void sum_by_cycle(struct staircase *staircase, const GArray *changes)
{
    EACH (const struct change, change, changes) {
        amount_add(&staircase->live[change->seen], change->amount, 1);
        amount_add(&staircase->survivors[change->born], change->amount, 1);
    }
    for (unsigned cycle = 2; cycle <= staircase->cycles; cycle++)
        amount_add(&staircase->live[cycle], staircase->live[cycle - 1], 1);
}

static int longest_lived_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return (int)(b->seen - b->born) - (int)(a->seen - a->born);
}

/*
 * A trimmed maximum of the lifetimes. Up to two are dropped as outliers if they ended at least 3
 * cycles ago, are over twice the next longest, and have 4 survivors for each block that they freed.
 */
static unsigned usual_lifetime(const struct staircase *staircase, const GArray *changes)
{
    struct change longest[MOST_OUTLIERS + 2] = {0};
    EACH (const struct change, change, changes) {
        if (change->amount.count >= 0 || longest_lived_first(change, &longest[MOST_OUTLIERS]) >= 0)
            continue;
        longest[MOST_OUTLIERS + 1] = *change;
        qsort(longest, G_N_ELEMENTS(longest), sizeof *longest, longest_lived_first);
    }
    unsigned lifetime = longest[0].seen - longest[0].born;
    int64_t freed = 0;
    for (unsigned i = 0; i < MOST_OUTLIERS; i++) {
        /* Late ones may be the first evictions of a cache that has just filled. */
        if (longest[i].seen + OUTLIER_CALM > staircase->cycles)
            break;
        unsigned shorter = longest[i + 1].seen - longest[i + 1].born;
        int64_t older = 0;
        for (unsigned cycle = 2; cycle + shorter <= staircase->cycles; cycle++)
            older += staircase->survivors[cycle].count;
        freed -= longest[i].amount.count;
        if (freed * SURVIVORS_PER_OUTLIER <= older && shorter * 2 < lifetime)
            lifetime = shorter;
    }
    return lifetime;
}

static void view_births(struct view *view, const struct staircase *staircase, const GArray *changes)
{
    for (unsigned cycle = 1; cycle <= staircase->cycles; cycle++)
        view->sizes[cycle] = MAX(staircase->survivors[cycle].count, 0);
    view->lifetime = usual_lifetime(staircase, changes);
}

/* Each fall undoes the latest rises, kept on a stack: levels 1 4 2 3 leave the steps 1 1 0 1. */
static void view_levels(struct view *view, const struct staircase *staircase, bool in_bytes)
{
    g_autofree unsigned *rises = g_new(unsigned, staircase->cycles);
    unsigned depth = 0;
    int64_t level = 0;
    view->lifetime = 0;
    for (unsigned cycle = 1; cycle <= staircase->cycles; cycle++) {
        struct amount live = staircase->live[cycle];
        int64_t change = (in_bytes ? amount_size(live) : live.count) - level;
        level += change;
        view->sizes[cycle] = MAX(change, 0);
        if (change > 0)
            rises[depth++] = cycle;
        while (change < 0 && depth > 0) {
            unsigned risen = rises[depth - 1];
            int64_t undone = MIN(-change, view->sizes[risen]);
            view->lifetime = MAX(view->lifetime, cycle - risen);
            view->sizes[risen] -= undone;
            change += undone;
            depth -= view->sizes[risen] == 0;
        }
    }
}

static struct steps steps_of(const struct view *view, unsigned cycles)
{
    return (struct steps){view->sizes, cycles - view->lifetime, cycles};
}

static void keep_if_stronger(struct staircase *staircase, const struct steps *steps,
                             struct verdict verdict, bool by_level)
{
    if (verdict.strength <= staircase->verdict.strength)
        return;
    staircase->verdict = verdict;
    staircase->is_turnover = by_level;
    staircase->judged = steps->judged;
    staircase->steps = 0;
    for (unsigned cycle = verdict.began; cycle <= steps->judged; cycle++)
        staircase->steps += steps->sizes[cycle] > 0;
}

/* What is known of the ends of things. */
struct turnover {
    unsigned onset;  /* the first cycle in which something of an earlier one ended, or 0 */
    bool may_settle; /* they live so long that their steady number may be yet to come */
};

/*
 * Until its first eviction a cache rises like a leak, and then it wanders. A t-test of the changes
 * since then tells a rise from a random walk.
 */
static bool rises_after_onset(const struct staircase *staircase, bool in_bytes, unsigned onset)
{
    double sum = 0, squares = 0, count = staircase->cycles - onset;
    for (unsigned cycle = onset + 1; cycle <= staircase->cycles; cycle++) {
        struct amount change = staircase->live[cycle];
        amount_add(&change, staircase->live[cycle - 1], -1);
        double size = (double)(in_bytes ? amount_size(change) : change.count);
        sum += size;
        squares += size * size;
    }
    return count < 2 || sum > LEAST_DRIFT * sqrt(MAX(squares - sum * sum / count, 0));
}

/* Among many blocks of all sizes that come and go, the sum of the sizes drifts. */
static bool is_drifting(const struct staircase *staircase)
{
    struct amount early = staircase->live[staircase->cycles / 4 + 1];
    struct amount last = staircase->live[staircase->cycles];
    return (double)amount_size(last) * (double)early.count <
           LEAST_SWELLING * (double)amount_size(early) * (double)last.count;
}

static void judge_levels(struct staircase *staircase, struct view *view, bool in_bytes,
                         struct turnover turnover, const struct step_rules *rules)
{
    view_levels(view, staircase, in_bytes);
    /* A level that wanders makes steps by chance. */
    if (view->lifetime * CALM_FOR_WARNING > staircase->cycles)
        return;
    struct steps steps = steps_of(view, staircase->cycles);
    struct verdict verdict = steps_judge(&steps, rules);
    bool may_settle = turnover.may_settle && verdict.strength && verdict.shape != STEPS_EQUAL;
    if (view->lifetime * CALM_FOR_ERROR > staircase->cycles || may_settle)
        verdict.strength = MIN(verdict.strength, STRENGTH_WEAK);
    if (may_settle && ((in_bytes && is_drifting(staircase)) ||
                       !rises_after_onset(staircase, in_bytes, turnover.onset)))
        verdict.strength = STRENGTH_NONE;
    keep_if_stronger(staircase, &steps, verdict, true);
    if (in_bytes && view->lifetime == 0)
        keep_if_stronger(staircase, &steps, steps_judge_doubling(&steps, rules), true);
}

static unsigned first_change_after_birth(const GArray *changes)
{
    unsigned first = 0;
    EACH (const struct change, change, changes)
        if (change->seen > change->born && (!first || change->seen < first))
            first = change->seen;
    return first;
}

static void judge(struct staircase *staircase, const GArray *changes,
                  const struct step_rules *rules)
{
    unsigned cycles = staircase->cycles;
    g_autofree int64_t *sizes = g_new0(int64_t, cycles + 1);
    struct view view = {.sizes = sizes};
    view_births(&view, staircase, changes);
    struct steps steps = steps_of(&view, cycles);
    keep_if_stronger(staircase, &steps, steps_judge(&steps, rules), false);
    struct turnover turnover = {first_change_after_birth(changes),
                                view.lifetime * LIVES_TO_SETTLE > cycles};
    if (!turnover.onset)
        return; /* levels would show the same steps */

    /*
     * Bytes are judged only if the count rose by at most a quarter after the warm-up, since those
     * of a cache that has just filled still drift.
     */
    struct amount early = staircase->live[cycles / 4 + 1], last = staircase->live[cycles];
    if (last.count > early.count)
        judge_levels(staircase, &view, false, turnover, rules);
    if (last.count <= early.count + early.count / 4 + 1 && amount_size(last) > amount_size(early))
        judge_levels(staircase, &view, true, turnover, rules);
}

static int64_t part_of(int64_t whole, int64_t part, int64_t parts)
{
    return parts > 0 ? llround((double)whole * (double)part / (double)parts) : 0;
}

static struct amount mean_step(const struct staircase *staircase)
{
    struct amount gained = staircase->gained;
    int64_t steps = MAX(staircase->steps, 1);
    return (struct amount){gained.count / steps, gained.bytes / steps, gained.gpu_bytes / steps};
}

/*
 * A cycle before the growth began is part of it if it kept about as much as later ones. Of one that
 * kept far more, at most a step is. So in 2000 1 1 1 the start-up is 1999, and in 3 0 0 0 0 2 2 it
 * is 3.
 */
static void leave_out_start_up(struct staircase *staircase)
{
    const struct amount *survivors = staircase->survivors;
    unsigned began = staircase->verdict.began, span = staircase->judged - began + 1;
    struct amount step = mean_step(staircase);
    int64_t most_count = step.count, most_size = amount_size(step);
    for (unsigned cycle = began; cycle <= staircase->cycles; cycle++) {
        most_count = MAX(most_count, survivors[cycle].count);
        most_size = MAX(most_size, amount_size(survivors[cycle]));
    }
    unsigned second_step = 2;
    while (second_step < began && survivors[second_step].count <= 0)
        second_step++;
    bool is_set_apart = (second_step - 1) * staircase->steps > LONGEST_GAP * span;
    for (unsigned cycle = 1; cycle < began; cycle++) {
        struct amount old = survivors[cycle];
        if (!(cycle == 1 && is_set_apart) && old.count / LARGEST_STEP <= most_count &&
            amount_size(old) / LARGEST_STEP <= most_size)
            continue;
        amount_add(&staircase->start_up, old, 1);
        if (survivors[cycle + 1].count > 0 && old.count > step.count &&
            amount_size(old) >= amount_size(step))
            amount_add(&staircase->start_up, step, -1);
    }
    amount_add(&staircase->kept, staircase->start_up, -1);
}

static void measure(struct staircase *staircase)
{
    unsigned began = staircase->verdict.began, judged = staircase->judged;
    if (staircase->is_turnover) {
        staircase->kept = staircase->live[staircase->cycles];
        staircase->gained = staircase->live[judged];
        amount_add(&staircase->gained, staircase->live[began - 1], -1);
        return;
    }
    struct amount young = {0}, *gained = &staircase->gained;
    for (unsigned cycle = 1; cycle <= staircase->cycles; cycle++) {
        amount_add(cycle <= judged ? &staircase->kept : &young, staircase->survivors[cycle], 1);
        amount_add(gained, staircase->survivors[cycle], cycle >= began && cycle <= judged);
    }
    /* Of what is too young to judge, count as much as the same pace would keep. */
    int64_t count =
        MIN(young.count, part_of(gained->count, staircase->cycles - judged, judged - began + 1));
    struct amount likely = {count, MIN(young.bytes, part_of(gained->bytes, count, gained->count)),
                            MIN(young.gpu_bytes, part_of(gained->gpu_bytes, count, gained->count))};
    amount_add(&staircase->kept, likely, 1);
}

struct staircase *staircase_find(const GArray *changes, unsigned cycles,
                                 const struct step_rules *rules)
{
    if (changes->len < rules->min_steps || cycles < 2)
        return NULL;
    struct staircase *staircase = g_new(struct staircase, 1);
    *staircase = (struct staircase){.cycles = cycles,
                                    .live = g_new0(struct amount, cycles + 1),
                                    .survivors = g_new0(struct amount, cycles + 1)};
    sum_by_cycle(staircase, changes);
    judge(staircase, changes, rules);
    if (staircase->verdict.strength == STRENGTH_NONE) {
        staircase_free(staircase);
        return NULL;
    }
    measure(staircase);
    leave_out_start_up(staircase);
    return staircase;
}

void staircase_free(struct staircase *staircase)
{
    if (!staircase)
        return;
    g_free(staircase->live);
    g_free(staircase->survivors);
    g_free(staircase);
}

bool staircase_has_step(const GArray *changes, unsigned cycles)
{
    const struct change *first = (const struct change *)(void *)changes->data;
    unsigned lifetime = 0;
    for (unsigned i = 0; i < changes->len; i++)
        if (first[i].amount.count < 0)
            lifetime = MAX(lifetime, first[i].seen - first[i].born);
    struct amount old = {0};
    for (unsigned i = 0; i < changes->len; i++)
        amount_add(&old, first[i].amount, first[i].born > 1 && first[i].born + lifetime <= cycles);
    return old.count > 0;
}
