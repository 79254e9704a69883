/*
 * Each test rules out the innocent explanations that it can. A high-water mark rises in cycle k
 * with chance 1/k. A cache that fills at random gains less and less, at best like 1/k too.
 */
#include "stairs/steps.h"

#include <glib.h>
#include <math.h>

enum { FEWEST_EQUAL_STEPS = 4, LONGEST_PERIOD = 64, SURELY_TOO_MANY = 48, EXPLOSION = 3 };

static const double LEAST_VARIANCE = 0.1;   /* of sizes, over their mean squared */
static const double EXPLOSIVE_SHARE = 0.68; /* of all steps, in the last EXPLOSION cycles */
static const double LEAST_FACTOR = 1.4, PACE_SPREAD = 3, LATENESS = 1.2; /* of a doubling */

/* The cycles from some step to the last that can be judged. */
struct stretch {
    unsigned origin; /* the cycle before whatever grows here was first used */
    unsigned first, last, count;
    unsigned longest_gap;
    unsigned pause; /* at the end */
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

/* Where blocks live long, a short stretch of survivors is no surprise. */
static bool spans(const struct steps *steps, unsigned first, double share)
{
    double span = steps->judged - first + 1, lifetime = steps->cycles - steps->judged;
    return span >= share * MAX(steps->cycles, 4 * lifetime) - 1e-9;
}

/* The chance that a high-water mark rises as often in these cycles. */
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

/* By how many standard errors the steps lie later than they would if they faded like 1/k. */
static double persistence(const struct steps *steps, const struct stretch *stretch)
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
    /* Equal sizes may be luck, which a rule of their own weighs. */
    return excess / sqrt(spread * MAX(variance, LEAST_VARIANCE * mean_size * mean_size));
}

/* While a container doubles and nothing else is freed, each window is twice as full as the last. */
static bool is_explosive(const struct steps *steps, const struct stretch *stretch)
{
    double total = 0, latest = 0;
    for (unsigned cycle = stretch->first; cycle <= stretch->last; cycle++) {
        total += (double)steps->sizes[cycle];
        latest += cycle + EXPLOSION > stretch->last ? (double)steps->sizes[cycle] : 0;
    }
    return stretch->count >= 3 * EXPLOSION - 1 && latest > EXPLOSIVE_SHARE * total;
}

static enum strength judge_stretch(const struct steps *steps, const struct stretch *stretch,
                                   const struct step_rules *rules, bool is_whole)
{
    unsigned pause = stretch->pause;
    if (stretch->count < MAX(rules->min_steps, 2) || pause >= 2 * stretch->longest_gap ||
        !spans(steps, stretch->first, rules->min_span / 2))
        return STRENGTH_NONE;
    double score = persistence(steps, stretch), chance = record_chance(steps, stretch);
    if (steps->cycles >= rules->min_uneven_cycles && pause < stretch->longest_gap &&
        spans(steps, stretch->first, rules->min_span) && chance <= rules->max_record_chance &&
        score >= rules->min_error_score)
        return STRENGTH_STRONG;
    /* A high-water mark seldom rises by the same amount each time. */
    bool is_suspect = (is_whole && stretch->is_even && score >= 0) ||
                      (score >= rules->min_warning_score && chance <= rules->max_warning_chance);
    return is_suspect ? STRENGTH_WEAK : STRENGTH_NONE;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* The chance that arrivals at random, at their likeliest rate, give just these steps. */
static double arrival_chance(const struct steps *steps, unsigned first)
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
    /* After larger steps, the tail of a cache is a likelier story and needs more refuting. */
    bool may_be_tail = was_larger_before(steps, first, period);
    return as_records <= rules->max_equal_chance &&
                   (!may_be_tail || arrival_chance(steps, first) <= rules->max_tail_chance)
               ? stretch.first
               : 0;
}

static unsigned equal_from(const struct steps *steps, const struct step_rules *rules)
{
    unsigned longest = MIN(steps->judged / FEWEST_EQUAL_STEPS, LONGEST_PERIOD), first = 0;
    for (unsigned period = 1; period <= longest && !first; period++)
        first = repeats_from(steps, period, rules);
    return first;
}

struct verdict steps_judge(const struct steps *steps, const struct step_rules *rules)
{
    struct verdict verdict = {STRENGTH_NONE, STEPS_UNEVEN, 0};
    struct stretch whole = stretch_from(steps, 2, 0);
    if (whole.count < MAX(rules->min_steps, 2) || is_explosive(steps, &whole))
        return verdict;
    unsigned equal = equal_from(steps, rules);
    if (equal)
        return (struct verdict){steps->cycles >= rules->min_equal_cycles ? STRENGTH_STRONG
                                                                         : STRENGTH_WEAK,
                                STEPS_EQUAL, equal};

    /* A warm-up may hide it, or it may begin after a silence. */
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

struct verdict steps_judge_doubling(const struct steps *steps, const struct step_rules *rules)
{
    struct verdict none = {STRENGTH_NONE, STEPS_DOUBLING, 0};
    struct stretch whole = stretch_from(steps, 2, 0);
    double size = (double)steps->sizes[1], factor = 0, slowest = INFINITY, fastest = 0;
    unsigned rises = 0, origin = size > 0 ? 0 : whole.first - 1;
    for (unsigned cycle = 2; cycle <= steps->judged; cycle++) {
        if (steps->sizes[cycle] <= 0)
            continue;
        if (size > 0) {
            factor = 1 + (double)steps->sizes[cycle] / size;
            if (factor < LEAST_FACTOR)
                return none;
            /* It was just full, so the size and the time give the pace of filling. */
            slowest = MIN(slowest, size / (cycle - origin - 1));
            fastest = MAX(fastest, size / (cycle - origin + (origin > 0)));
            rises++;
        }
        size += (double)steps->sizes[cycle];
    }
    bool keeps_pace = fastest <= slowest * PACE_SPREAD;
    bool is_overdue = steps->judged > whole.last * factor * LATENESS;
    if (rises < MAX(rules->min_steps, 2) || !keeps_pace || is_overdue)
        return none;
    return (struct verdict){STRENGTH_WEAK, STEPS_DOUBLING, whole.first};
}
