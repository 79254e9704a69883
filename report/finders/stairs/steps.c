/*
 * Significance tests against two innocent explanations. A high-water mark rises when a cycle sets a
 * record, and of k like cycles the last is the largest with chance 1/k (Renyi's theory of records).
 * A cache that fills at random gains less and less, at best like 1/k too.
 */
#include "finders/stairs/steps.h"

#include <glib.h>
#include <math.h>

/* n cycles set about ln n records, 14 in a million, so the chance of 48 need not be worked out. */
enum { SURELY_TOO_MANY = 48, MOST_PERIOD = 64 };

/* Tuned. */
enum { FEWEST_EQUAL_STEPS = 4, SPAN_IN_LIFETIMES = 4, FADED = 4 };
static const double LEAST_VARIANCE = 0.1; /* of sizes, over their mean squared */

/* Containers grow by a factor of 1.5 or 2; this allows for rounding. */
static const double LEAST_FACTOR = 1.4;

/* Tuned: how much a container's pace of filling may vary, and how late its next growth may be. */
static const double PACE_SPREAD = 3, FEW_RISES_SPREAD = 2, SURE_PACE_SPREAD = 1.5, LATENESS = 1.2;
enum { SURE_RISES = 4 };

/* The cycles from some step to the last that can be judged. */
struct stretch {
    unsigned origin; /* the cycle before whatever grows here was first used */
    unsigned first, last, count;
    unsigned longest_gap;
    unsigned pause; /* the cycles since its last step */
    bool is_even;   /* all its steps have one size */
};

static struct stretch stretch_from(const struct steps *steps, unsigned from, unsigned origin)
{
    struct stretch stretch = {.origin = origin, .is_even = true};
    for (unsigned cycle = MAX(from, 2); cycle <= steps->judged; cycle++) {
        if (steps->sizes[cycle] <= 0)
            continue;
        if (stretch.count++ == 0)
            stretch.first = stretch.last = cycle;
        stretch.longest_gap = MAX(stretch.longest_gap, cycle - stretch.last);
        stretch.is_even &= steps->sizes[cycle] == steps->sizes[stretch.first];
        stretch.last = cycle;
    }
    /* The cycles that are too young to judge can still show that it has stopped. */
    unsigned latest = steps->cycles;
    while (latest > stretch.last && steps->sizes[latest] <= 0)
        latest--;
    stretch.pause = MAX(steps->judged - stretch.last, steps->cycles - latest);
    return stretch;
}

/* Whether the cycles from `first` on are this share of the run, and long beside a lifetime. */
static bool spans(const struct steps *steps, unsigned first, double share)
{
    double span = steps->judged - first + 1, lifetime = steps->cycles - steps->judged;
    return span >= share * MAX(steps->cycles, SPAN_IN_LIFETIMES * lifetime) - 1e-9;
}

/*
 * The p-value of so many steps for a high-water mark: the tail of a Poisson binomial distribution.
 * Records in all of cycles 2 to 5 have the chance 1/2 * 1/3 * 1/4 * 1/5.
 */
static double record_chance(const struct steps *steps, const struct stretch *stretch)
{
    if (stretch->count >= SURELY_TOO_MANY)
        return 0;
    double chances[SURELY_TOO_MANY + 1] = {1}; /* of each count; the last holds "or more" */
    for (unsigned cycle = stretch->first; cycle <= steps->judged; cycle++) {
        double rises = 1.0 / (cycle - stretch->origin);
        for (unsigned count = stretch->count; count > 0; count--) {
            chances[count] += chances[count - 1] * rises;
            chances[count - 1] *= 1 - rises;
        }
    }
    return chances[stretch->count];
}

/*
 * A score test for trend, in standard errors. The statistic is the sum of size * log(age), centred
 * so that it is 0 for sizes that fade like 1/age. Steady sizes make it positive, faster fading
 * negative.
 */
static double trend_score(const struct steps *steps, const struct stretch *stretch)
{
    double cycles = steps->judged - stretch->first + 1;
    double weights = 0, fading_mean = 0, mean_size = 0;
    for (unsigned cycle = stretch->first; cycle <= steps->judged; cycle++) {
        double age = cycle - stretch->origin;
        weights += 1 / age;
        fading_mean += log(age) / age;
        mean_size += (double)steps->sizes[cycle] / cycles;
    }
    double excess = 0, spread = 0, variance = 0;
    for (unsigned cycle = stretch->first; cycle <= steps->judged; cycle++) {
        double lateness = log(cycle - stretch->origin) - fading_mean / weights;
        double size = (double)steps->sizes[cycle];
        excess += size * lateness;
        spread += lateness * lateness;
        variance += (size - mean_size) * (size - mean_size) / (cycles - 1);
    }
    /* Sizes that hardly vary would make any trend significant. equal_from judges those. */
    return excess / sqrt(spread * MAX(variance, LEAST_VARIANCE * mean_size * mean_size));
}

/* Whether the last third of the stretch added only a small part of what the first third did. */
static bool has_faded(const struct steps *steps, const struct stretch *stretch)
{
    double early = 0, late = 0;
    for (unsigned i = 0; i < (steps->judged - stretch->first + 1) / 3; i++) {
        early += (double)steps->sizes[stretch->first + i];
        late += (double)steps->sizes[steps->judged - i];
    }
    return !stretch->is_even && late * FADED < early;
}

/* A warm-up ends, and leaves an even pace. The gains of a cache go on shrinking. */
static bool is_still_fading(const struct steps *steps)
{
    double quarters[4] = {0};
    for (unsigned cycle = 2; cycle <= steps->judged; cycle++)
        quarters[(cycle - 1) * 4 / steps->judged] += (double)steps->sizes[cycle];
    return quarters[0] > quarters[1] && quarters[1] > quarters[2] &&
           quarters[3] * FADED < quarters[0] && quarters[3] * 2 < quarters[1];
}

/* Uneven steps must go on to the end, be too many for records, and outlast a cache's. */
static enum strength judge_stretch(const struct steps *steps, const struct stretch *stretch,
                                   const struct step_rules *rules, bool is_whole)
{
    unsigned pause = stretch->pause;
    if (stretch->count < MAX(rules->min_steps, 2) || pause >= 2 * stretch->longest_gap ||
        !spans(steps, stretch->first, rules->min_span / 2))
        return STRENGTH_NONE;
    if (has_faded(steps, stretch))
        return STRENGTH_NONE;
    double score = trend_score(steps, stretch), chance = record_chance(steps, stretch);
    if (steps->cycles >= rules->min_uneven_cycles && pause < stretch->longest_gap &&
        spans(steps, stretch->first, rules->min_span) && chance <= rules->max_record_chance &&
        score >= rules->min_error_score && !is_still_fading(steps))
        return STRENGTH_STRONG;
    /* A high-water mark seldom rises by the same amount each time. Stragglers of a cache do. */
    bool is_suspect =
        (is_whole && stretch->is_even && score >= 0 && steps->judged * 3 > steps->cycles * 2) ||
        (score >= rules->min_warning_score && chance <= rules->max_warning_chance);
    return is_suspect ? STRENGTH_WEAK : STRENGTH_NONE;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The Poisson likelihood of just these steps, at the best rate, in units of their divisor. */
static double poisson_chance(const struct steps *steps, unsigned first)
{
    int64_t unit = 0;
    double total = 0, logarithm = 0;
    for (unsigned cycle = 2; cycle <= steps->judged; cycle++)
        unit = common_divisor(steps->sizes[cycle], unit);
    for (unsigned cycle = first; cycle <= steps->judged; cycle++) {
        double arrivals = (double)steps->sizes[cycle] / (double)unit;
        total += arrivals;
        logarithm -= lgamma(arrivals + 1);
    }
    return exp(logarithm + total * log(total / (steps->judged - first + 1)) - total);
}

/* Whether some `period` cycles in a row before `first` added more than the pattern does. */
static bool was_larger_before(const struct steps *steps, unsigned first, unsigned period)
{
    int64_t pattern = 0, recent = 0;
    for (unsigned i = 0; i < period; i++)
        pattern += steps->sizes[first + i];
    for (unsigned cycle = 2; cycle < first; cycle++) {
        recent += steps->sizes[cycle] - (cycle >= period + 2 ? steps->sizes[cycle - period] : 0);
        if (recent > pattern)
            return true;
    }
    return false;
}

/* Gives the first step of a pattern that repeats exactly to the end and is no accident, or 0. */
static unsigned repeats_from(const struct steps *steps, unsigned period,
                             const struct step_rules *rules)
{
    unsigned first = steps->judged - period + 1;
    while (first > 2 && steps->sizes[first - 1] == steps->sizes[first - 1 + period])
        first--;
    struct stretch stretch = stretch_from(steps, first, 0);
    if (stretch.count < MAX(FEWEST_EQUAL_STEPS, rules->min_steps) || stretch.pause >= period ||
        steps->judged - stretch.first < (FEWEST_EQUAL_STEPS - 1) * period ||
        !spans(steps, stretch.first, rules->min_span))
        return 0;
    double as_records = 1;
    for (unsigned cycle = first; cycle <= steps->judged; cycle++)
        as_records /= steps->sizes[cycle] > 0 ? cycle : 1;
    /* In 7 6 3 3 1 1 1 1, the ones may be the tail of a cache, unless they are too regular. */
    bool may_be_tail = was_larger_before(steps, first, period);
    return as_records <= rules->max_equal_chance &&
                   (!may_be_tail || poisson_chance(steps, first) <= rules->max_tail_chance)
               ? stretch.first
               : 0;
}

static unsigned equal_from(const struct steps *steps, const struct step_rules *rules)
{
    unsigned longest = MIN(steps->judged / FEWEST_EQUAL_STEPS, MOST_PERIOD), first = 0;
    for (unsigned period = 1; period <= longest && !first; period++)
        first = repeats_from(steps, period, rules);
    return first;
}

struct verdict steps_judge(const struct steps *steps, const struct step_rules *rules)
{
    struct verdict verdict = {STRENGTH_NONE, STEPS_UNEVEN, 0};
    struct stretch whole = stretch_from(steps, 2, 0);
    if (whole.count < MAX(rules->min_steps, 2))
        return verdict;
    unsigned equal = equal_from(steps, rules);
    if (equal)
        return (struct verdict){steps->cycles >= rules->min_equal_cycles ? STRENGTH_STRONG
                                                                         : STRENGTH_WEAK,
                                STEPS_EQUAL, equal};

    /* Ages count from the first use. A warm-up may hide a leak, so later stretches get a try. */
    whole.origin = steps->sizes[1] > 0 ? 0 : whole.first - 1;
    struct stretch stretches[] = {
        whole,
        stretch_from(steps, steps->cycles / 4 + 1, whole.origin),
        stretch_from(steps, steps->cycles / 2 + 1, whole.origin),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stretches); i++) {
        enum strength strength = judge_stretch(steps, &stretches[i], rules, i == 0);
        if (strength > verdict.strength)
            verdict = (struct verdict){strength, STEPS_UNEVEN, stretches[i].first};
    }
    return verdict;
}

/* The latest rises of a container that each multiplied it, at a pace within `spread`. */
static unsigned steady_rises(const struct steps *steps, unsigned origin, double spread)
{
    double size = 0, slowest = INFINITY, fastest = 0;
    for (unsigned cycle = 1; cycle <= steps->judged; cycle++)
        size += (double)steps->sizes[cycle];
    unsigned rises = 0;
    for (unsigned cycle = steps->judged; cycle > origin + 1; cycle--) {
        if (steps->sizes[cycle] <= 0)
            continue;
        size -= (double)steps->sizes[cycle];
        /* It was just full, so the size and the time give the pace of filling. */
        slowest = MIN(slowest, size / (cycle - origin - 1));
        fastest = MAX(fastest, size / (cycle - origin + (origin > 0)));
        if (1 + (double)steps->sizes[cycle] / size < LEAST_FACTOR || fastest > slowest * spread)
            break;
        rises++;
    }
    return rises;
}

struct verdict steps_judge_doubling(const struct steps *steps, const struct step_rules *rules)
{
    struct verdict verdict = {STRENGTH_NONE, STEPS_DOUBLING, 0};
    struct stretch whole = stretch_from(steps, 2, 0);
    if (!whole.count)
        return verdict;
    unsigned origin = steps->sizes[1] > 0 ? 0 : whole.first - 1;
    double size = 0;
    for (unsigned cycle = 1; cycle < whole.last; cycle++)
        size += (double)steps->sizes[cycle];
    double factor = 1 + (double)steps->sizes[whole.last] / MAX(size, 1);
    unsigned rises = steady_rises(steps, origin, PACE_SPREAD);
    if (rises < SURE_RISES)
        rises = steady_rises(steps, origin, FEW_RISES_SPREAD);
    /* A start-up may have set the first sizes, so the last few rises are enough. */
    if (rises < MAX(rules->min_steps, 2) ||
        (rises < whole.count - (origin > 0) && rises < SURE_RISES) ||
        steps->judged > whole.last * factor * LATENESS)
        return verdict;
    /* Since its last rise it may have reached a bound, so that must be recent, or far out. */
    unsigned age = whole.last - origin;
    bool has_lasted =
        age >= rules->min_doubling_cycles ||
        (age >= rules->min_uneven_cycles && whole.last > steps->cycles * (1 - rules->min_span / 2));
    bool is_sure = has_lasted && steady_rises(steps, origin, SURE_PACE_SPREAD) >= SURE_RISES;
    return (struct verdict){is_sure ? STRENGTH_STRONG : STRENGTH_WEAK, STEPS_DOUBLING, whole.first};
}
