/* Thirteen families that leak and fourteen that only look as if they might. */
#include "families.h"

#include <math.h>
#include <stdlib.h>

static double fraction(struct plan *plan)
{
    uint64_t bits = plan->random += 0x9e3779b97f4a7c15U;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93U;
    return (double)(bits >> 11) / (double)(UINT64_C(1) << 53);
}

static int between(struct plan *plan, int low, int high)
{
    return low + (int)(fraction(plan) * (high - low + 1));
}

static bool chance(struct plan *plan, double share)
{
    return fraction(plan) < share;
}

static struct block *add_sized(struct plan *plan, int born, int freed, size_t bytes)
{
    if ((plan->count & (plan->count - 1)) == 0)
        plan->blocks = realloc(plan->blocks, (plan->count * 2 + 1) * sizeof *plan->blocks);
    if (!plan->blocks)
        abort();
    plan->blocks[plan->count] = (struct block){born, freed, .bytes = bytes};
    return &plan->blocks[plan->count++];
}

static void add(struct plan *plan, int count, int born, int freed)
{
    for (int i = 0; i < count; i++)
        add_sized(plan, born, freed, plan->bytes ?: (size_t)between(plan, 16, 1024));
}

static void resize(struct plan *plan, int cycle, int elements)
{
    add_sized(plan, cycle, FOR_EVER, (size_t)elements * 16)->is_buffer = true;
}

/* So many each cycle: exactly in half of the plans, and on average in the others. */
struct rate {
    int mean;
    bool varies;
};

static struct rate pick_rate(struct plan *plan, int low, int high)
{
    int mean = between(plan, low, high);
    return (struct rate){mean, chance(plan, 0.5)};
}

static int draw(struct plan *plan, struct rate rate)
{
    return rate.varies ? between(plan, 1, 2 * rate.mean - 1) : rate.mean;
}

static void keep_during(struct plan *plan, struct rate rate, int first, int last)
{
    for (int cycle = first; cycle <= last; cycle++)
        add(plan, draw(plan, rate), cycle, FOR_EVER);
}

static void steady(struct plan *plan)
{
    keep_during(plan, pick_rate(plan, 1, 20), 1, plan->cycles);
}

static void every_third_cycle(struct plan *plan)
{
    int phase = between(plan, 0, 2);
    for (int cycle = 1; cycle <= plan->cycles; cycle++) {
        for (int busy = between(plan, 10, 50); busy > 0; busy--)
            add(plan, 1, cycle, cycle + between(plan, 0, 1));
        if (cycle % 3 == phase)
            add_sized(plan, cycle, FOR_EVER, 16);
    }
}

static void from_half_way(struct plan *plan)
{
    int first = between(plan, plan->cycles * 2 / 5, plan->cycles * 3 / 5);
    keep_during(plan, pick_rate(plan, 1, 20), first, plan->cycles);
}

static void mixed_with_work(struct plan *plan)
{
    struct rate leak = pick_rate(plan, 1, 5);
    int longest = between(plan, 1, 3);
    for (int cycle = 1; cycle <= plan->cycles; cycle++) {
        int level = between(plan, 1, 40);
        add(plan, level, cycle, cycle + between(plan, 1, longest));
        add(plan, draw(plan, leak), cycle, FOR_EVER);
    }
}

static void after_warm_up(struct plan *plan)
{
    int warm = between(plan, 2, plan->cycles / 4);
    keep_during(plan, pick_rate(plan, 10, 40), 1, warm);
    keep_during(plan, pick_rate(plan, 1, 5), warm + 1, plan->cycles);
}

static void partly_freed(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 5, 20);
    double leaked = 0.2 + 0.4 * fraction(plan);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        for (int left = draw(plan, rate); left > 0; left--)
            add(plan, 1, cycle, chance(plan, leaked) ? FOR_EVER : cycle + between(plan, 1, 2));
}

static void fitted_vector(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 50);
    for (int cycle = 1, length = 0; cycle <= plan->cycles; cycle++)
        resize(plan, cycle, length += draw(plan, rate));
}

static void reserve(struct plan *plan, int cycle, int length, int *capacity)
{
    while (*capacity < length)
        resize(plan, cycle, *capacity *= 2);
}

static void doubling_vector(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 50);
    int capacity = between(plan, 1, 8);
    resize(plan, 1, capacity);
    for (int cycle = 1, length = 0; cycle <= plan->cycles; cycle++)
        reserve(plan, cycle, length += draw(plan, rate), &capacity);
}

static void at_random(struct plan *plan)
{
    double share = 0.2 + 0.4 * fraction(plan);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        add(plan, chance(plan, share), cycle, FOR_EVER);
}

static void random_levels(struct plan *plan)
{
    int largest = between(plan, 3, 60);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        add(plan, between(plan, 1, largest), cycle, cycle + 1);
}

static void warm_up(struct plan *plan)
{
    int warm = between(plan, 1, plan->cycles / 3);
    keep_during(plan, pick_rate(plan, 1, 30), 1, warm);
}

enum { MOST_KEYS = 400 };

/* In a skewed choice the last keys are half as likely as in an even one, and the first far more. */
static int pick_key(struct plan *plan, int keys, bool is_skewed)
{
    double place = fraction(plan);
    return (int)(keys * (is_skewed ? place * place : place));
}

static void least_recently_used(struct plan *plan)
{
    int capacity = between(plan, 5, 80), keys = capacity * between(plan, 2, 5);
    int requests = 1 + capacity / between(plan, 1, plan->cycles / 3);
    bool is_skewed = chance(plan, 0.5);
    int used[MOST_KEYS] = {0}, held = 0;
    size_t block[MOST_KEYS] = {0};
    for (int now = 1; now <= plan->cycles * requests; now++) {
        int cycle = 1 + (now - 1) / requests, key = pick_key(plan, keys, is_skewed);
        if (!used[key]) {
            block[key] = plan->count;
            add(plan, 1, cycle, FOR_EVER);
            held++;
        }
        used[key] = now;
        if (held <= capacity)
            continue;
        int oldest = key;
        for (int other = 0; other < keys; other++)
            oldest = used[other] && used[other] < used[oldest] ? other : oldest;
        plan->blocks[block[oldest]].freed = cycle;
        used[oldest] = 0;
        held--;
    }
}

static void stops_inserting(struct plan *plan)
{
    int full = between(plan, plan->cycles / 5, plan->cycles * 4 / 5);
    keep_during(plan, pick_rate(plan, 1, 20), 1, full);
}

static void lazily_filled(struct plan *plan)
{
    int keys = between(plan, 10, 300);
    bool is_skewed = chance(plan, 0.5), is_cached[MOST_KEYS] = {0};
    /* The rarest key is asked for about once in `wait` cycles. */
    double wait = 1 + fraction(plan) * (plan->cycles / 3.0 - 1);
    int requests = (int)ceil(keys * (is_skewed ? 2 : 1) / wait);
    for (int now = 0; now < plan->cycles * requests; now++) {
        int key = pick_key(plan, keys, is_skewed);
        add(plan, !is_cached[key], 1 + now / requests, FOR_EVER);
        is_cached[key] = true;
    }
}

static int demand(struct plan *plan, int usual, bool has_long_tail)
{
    return 1 + (int)(usual * (has_long_tail ? -log(1 - fraction(plan)) : 2 * fraction(plan)));
}

static void high_water_pool(struct plan *plan)
{
    int usual = between(plan, 5, 100);
    bool has_long_tail = chance(plan, 0.5);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        add(plan, demand(plan, usual, has_long_tail) - (int)plan->count, cycle, FOR_EVER);
}

static void high_water_vector(struct plan *plan)
{
    int usual = between(plan, 5, 1000), capacity = 1;
    bool has_long_tail = chance(plan, 0.5), doubles = chance(plan, 0.5);
    for (int cycle = 1; cycle <= plan->cycles; cycle++) {
        int length = demand(plan, usual, has_long_tail);
        if (doubles)
            reserve(plan, cycle, length, &capacity);
        else if (length > capacity)
            resize(plan, cycle, capacity = length);
    }
}

static void delayed_unload(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 20);
    int delay = between(plan, 1, plan->cycles / 3);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        add(plan, draw(plan, rate), cycle, cycle + delay);
}

static void periodic_flush(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 20);
    int period = between(plan, 2, plan->cycles / 2), phase = between(plan, 0, period - 1);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        add(plan, draw(plan, rate), cycle, cycle + period - (cycle + phase) % period);
}

static void random_lifetimes(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 20);
    double mean = 1 + fraction(plan) * (plan->cycles / 5.0 - 1);
    for (int cycle = 1; cycle <= plan->cycles; cycle++)
        for (int left = draw(plan, rate); left > 0; left--)
            add(plan, 1, cycle, cycle + (int)(0.5 - mean * log(1 - fraction(plan))));
}

static void spread(struct plan *plan)
{
    int routes = between(plan, 24, ROUTES);
    for (size_t i = 0; i < plan->count; i++)
        plan->blocks[i].route = between(plan, 0, routes - 1);
}

static void thin(struct plan *plan)
{
    keep_during(plan, pick_rate(plan, 1, 4), 1, plan->cycles);
    spread(plan);
}

static void thin_from_half_way(struct plan *plan)
{
    from_half_way(plan);
    spread(plan);
}

static void thin_warm_up(struct plan *plan)
{
    warm_up(plan);
    spread(plan);
}

static void thin_delayed_unload(struct plan *plan)
{
    delayed_unload(plan);
    spread(plan);
}

/* As in an interpreter, whose one line runs everything. */
static void after_large_start(struct plan *plan)
{
    plan->start_up = between(plan, 200, 400);
    add(plan, plan->start_up, 1, FOR_EVER);
    steady(plan);
}

/* A hash table whose entries last for `lifetime` cycles, and of which it keeps the `most` newest.
 */
static void fill_table(struct plan *plan, struct rate rate, int lifetime, int most)
{
    int capacity = between(plan, 1, 8), length = 0;
    size_t oldest = 0;
    resize(plan, 1, capacity);
    for (int cycle = 1; cycle <= plan->cycles; cycle++) {
        int count = draw(plan, rate);
        add(plan, count, cycle, FOR_EVER);
        length += count;
        for (; length > most || plan->blocks[oldest].born + lifetime <= cycle; oldest++) {
            plan->blocks[oldest].freed = plan->blocks[oldest].is_buffer ? FOR_EVER : cycle;
            length -= !plan->blocks[oldest].is_buffer;
        }
        reserve(plan, cycle, length, &capacity);
    }
}

static void growing_table(struct plan *plan)
{
    fill_table(plan, pick_rate(plan, 1, 20), FOR_EVER, FOR_EVER);
}

static int cycles_to_fill(struct plan *plan)
{
    return between(plan, plan->cycles / 5, plan->cycles * 2 / 3);
}

static void bounded_table(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 20);
    fill_table(plan, rate, FOR_EVER, rate.mean * cycles_to_fill(plan));
}

static void time_limited_table(struct plan *plan)
{
    struct rate rate = pick_rate(plan, 1, 20);
    fill_table(plan, rate, cycles_to_fill(plan), FOR_EVER);
}

const struct family families[FAMILIES] = {
    {"steady", true, steady},
    {"every third cycle on a busy stack", true, every_third_cycle},
    {"starting half-way", true, from_half_way},
    {"mixed with legitimate work", true, mixed_with_work},
    {"after a warm-up", true, after_warm_up},
    {"partly freed", true, partly_freed},
    {"vector reallocated to fit", true, fitted_vector},
    {"doubling vector", true, doubling_vector},
    {"one block at random", true, at_random},
    {"thin, over dozens of stacks", true, thin},
    {"over dozens of stacks, from half-way", true, thin_from_half_way},
    {"after a large start-up at its line", true, after_large_start},
    {"hash table", true, growing_table},
    {"levels of random size", false, random_levels},
    {"warm-up", false, warm_up},
    {"LRU cache", false, least_recently_used},
    {"cache that stops inserting", false, stops_inserting},
    {"lazily filled finite cache", false, lazily_filled},
    {"high-water pool", false, high_water_pool},
    {"high-water vector", false, high_water_vector},
    {"delayed unload", false, delayed_unload},
    {"periodic flush", false, periodic_flush},
    {"random lifetimes", false, random_lifetimes},
    {"warm-up over dozens of stacks", false, thin_warm_up},
    {"delayed unload over dozens of stacks", false, thin_delayed_unload},
    {"bounded hash table", false, bounded_table},
    {"time-limited hash table", false, time_limited_table},
};

void plan_write(struct plan *plan, const struct family *family)
{
    plan->bytes = chance(plan, 0.5) ? (size_t)between(plan, 16, 1024) : 0;
    /* Skewed, so that some helpers have two callers and others twenty. */
    plan->helper = chance(plan, 0.5) ? pick_key(plan, HELPERS, true) : NO_HELPER;
    family->write(plan);
}
