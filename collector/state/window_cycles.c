/*
 * Finds the cycles of a program that marks none. Loading a level is a burst: a site that is
 * otherwise quiet makes things, keeps them for a while and ends them. A site that does so again and
 * again, with the same number of things, is a landmark, and a cycle ends just before each burst.
 */
#include "state/window_cells.h"

#include <string.h>

/* Chosen: how plain the repetition must be. */
enum { FEWEST_BURSTS = 4, LONGEST_PER_SHORTEST = 4, FEWEST_WITNESSES = 2, MOST_RIVALS = 8 };
static const double LIKE_SHARE = 0.8;

/* What lives through a whole window is always counted; shorter lives only if they cross an end. */
enum { SURE_LIFE = 2 };

struct births {
    uint64_t owner;
    unsigned window;
    bool has_ended;
    struct portion amount;
};

struct burst {
    unsigned first, last; /* windows */
    int64_t count, ended;
};

/* The sites whose bursts begin in the same windows. */
struct rhythm {
    uint64_t key;
    unsigned witnesses, bursts;
    double weight, heaviest;
    size_t landmark; /* the first births of the heaviest site */
};

static int by_owner_and_window(const void *left, const void *right)
{
    const struct births *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return (int)a->window - (int)b->window;
}

static GArray *lasting_births(const struct closed_windows *closed, const struct window_cut *fine)
{
    uint16_t parts[STILL_ALIVE + 1];
    for (unsigned position = 0, part = 0; position <= STILL_ALIVE; position++) {
        parts[position] = (uint16_t)part;
        part += part < fine->count && fine->ends[part] == position;
    }
    GArray *all = g_array_new(false, false, sizeof(struct births));
    MAP_EACH (struct window_cell, cell, &closed->cells) {
        unsigned born = parts[cell_born(cell)], ended = parts[cell_ended(cell)];
        bool is_alive = cell_ended(cell) == STILL_ALIVE;
        struct births births = {cell_owner(cell), born, ended < fine->count, cell->amount};
        if (born > 0 && born < fine->count && (is_alive || ended >= born + SURE_LIFE))
            g_array_append_val(all, births);
    }
    g_array_sort(all, by_owner_and_window);
    return all;
}

struct site_bursts {
    unsigned count;
    double ended_bytes;
    size_t next; /* the first births of the next site */
    struct burst all[MOST_FINE_WINDOWS / 2 + 1];
};

static void gather(struct site_bursts *bursts, const GArray *all, size_t first)
{
    const struct births *births = &g_array_index(all, struct births, 0);
    bursts->count = 0;
    bursts->ended_bytes = 0;
    size_t i = first;
    for (; i < all->len && births[i].owner == births[first].owner; i++) {
        if (!bursts->count || births[i].window > bursts->all[bursts->count - 1].last + 1)
            bursts->all[bursts->count++] = (struct burst){.first = births[i].window};
        struct burst *burst = &bursts->all[bursts->count - 1];
        burst->last = births[i].window;
        burst->count += births[i].amount.count;
        if (births[i].has_ended) {
            burst->ended += births[i].amount.count;
            bursts->ended_bytes += (double)births[i].amount.bytes;
        }
    }
    bursts->next = i;
}

/* The bursts are short, come at a fair pace, and go on from the first half to the end. */
static bool keeps_time(const struct site_bursts *bursts, unsigned windows)
{
    unsigned shortest = UINT_MAX, longest = 0, busy = 0;
    for (unsigned i = 1; i < bursts->count; i++) {
        const struct burst *before = &bursts->all[i - 1];
        shortest = MIN(shortest, bursts->all[i].first - before->first);
        longest = MAX(longest, bursts->all[i].first - before->first);
        busy += before->last - before->first + 1;
    }
    unsigned first = bursts->all[0].first, last = bursts->all[bursts->count - 1].first;
    return longest <= shortest * LONGEST_PER_SHORTEST && busy * 2 <= last - first &&
           first <= windows / 2 && windows - last <= longest + longest / 2;
}

/* What the bursts make mostly ends again. Either they are alike, or all of it does. */
static bool comes_back(const struct site_bursts *bursts)
{
    unsigned alike = 0, mostly_ended = 0, ended = 0;
    for (unsigned i = 1; i < bursts->count; i++) {
        const struct burst *before = &bursts->all[i - 1];
        alike += bursts->all[i].count == before->count;
        mostly_ended += before->ended * 2 >= before->count;
        ended += before->ended == before->count;
    }
    double enough = LIKE_SHARE * (bursts->count - 1);
    return bursts->ended_bytes > 0 && mostly_ended * 2 >= bursts->count - 1 &&
           (alike >= enough || ended >= enough);
}

static void vote(struct map *rhythms, const struct site_bursts *bursts, size_t first)
{
    uint64_t key = 1;
    for (unsigned i = 0; i < bursts->count; i++)
        key = key_of_two(key, bursts->all[i].first);
    struct rhythm *rhythm = map_insert(rhythms, key);
    rhythm->bursts = bursts->count;
    rhythm->witnesses++;
    rhythm->weight += bursts->ended_bytes;
    if (bursts->ended_bytes > rhythm->heaviest) {
        rhythm->heaviest = bursts->ended_bytes;
        rhythm->landmark = first;
    }
}

/*
 * The heaviest rhythm whose number of bursts a second site confirms, or NULL. Among thousands of
 * sites a few agree by chance, so they must have a fair share of all that comes and goes.
 */
static const struct rhythm *elect(const struct map *rhythms, double ended_bytes)
{
    unsigned witnesses[MOST_FINE_WINDOWS / 2 + 2] = {0};
    double weights[G_N_ELEMENTS(witnesses)] = {0};
    MAP_EACH (struct rhythm, rhythm, rhythms) {
        witnesses[rhythm->bursts] += rhythm->witnesses;
        weights[rhythm->bursts] += rhythm->weight;
    }
    const struct rhythm *best = NULL;
    MAP_EACH (struct rhythm, rhythm, rhythms)
        if (witnesses[rhythm->bursts] >= FEWEST_WITNESSES &&
            weights[rhythm->bursts] * MOST_RIVALS >= ended_bytes &&
            (!best || rhythm->weight > best->weight))
            best = rhythm;
    return best;
}

struct window_cut window_cycles_find(const struct closed_windows *closed,
                                     const struct window_cut *fine)
{
    g_autoptr(GArray) all = lasting_births(closed, fine);
    struct map rhythms = MAP_OF(struct rhythm);
    struct site_bursts bursts;
    double ended_bytes = 0;
    for (size_t first = 0; first < all->len; first = bursts.next) {
        gather(&bursts, all, first);
        ended_bytes += bursts.ended_bytes;
        if (bursts.count >= FEWEST_BURSTS && keeps_time(&bursts, fine->count) &&
            comes_back(&bursts))
            vote(&rhythms, &bursts, first);
    }
    struct window_cut cut = {0};
    const struct rhythm *best = elect(&rhythms, ended_bytes);
    if (best) {
        gather(&bursts, all, best->landmark);
        cut.owner = g_array_index(all, struct births, best->landmark).owner;
        for (unsigned i = 0; i < bursts.count; i++)
            cut.ends[cut.count++] = fine->ends[bursts.all[i].first - 1];
        cut.ends[cut.count++] = fine->ends[fine->count - 1];
    }
    map_clear(&rhythms);
    return cut;
}
