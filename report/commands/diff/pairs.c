/* Adds up and ranks pairs. */
#include "commands/diff/pairs.h"

#include <math.h>
#include <string.h>

struct figures pair_change(const struct pair *pair)
{
    struct figures change = pair->figures[AFTER];
    figures_add(&change, &pair->figures[BEFORE], -1);
    return change;
}

bool pair_has_changed(const struct pair *pair)
{
    return memcmp(&pair->figures[BEFORE], &pair->figures[AFTER], sizeof(struct figures)) != 0;
}

double pair_weight(const struct pair *pair)
{
    static const double weights[FIGURES] = {[LIVE_BYTES] = 4,
                                            [LIVE_COUNT] = 64,
                                            [PEAK_BYTES] = 1,
                                            [TOTAL_COUNT] = 1,
                                            [TOTAL_BYTES] = 1e-3};
    struct figures change = pair_change(pair);
    double weight = 0;
    for (unsigned i = 0; i < FIGURES; i++)
        weight += weights[i] * fabs((double)change.of[i]);
    return weight;
}

static int heaviest_first(const void *left, const void *right)
{
    double a = pair_weight(*(struct pair *const *)left);
    double b = pair_weight(*(struct pair *const *)right);
    return ORDER(b, a);
}

void pairs_sort(GPtrArray *pairs)
{
    g_ptr_array_sort(pairs, heaviest_first);
}

struct pair *pair_for(GHashTable *by_key, GPtrArray *pairs, char *key, enum space space,
                      const char *name)
{
    struct pair *pair = g_hash_table_lookup(by_key, key);
    if (!pair) {
        pair = g_memdup2(&(struct pair){.space = space, .name = name}, sizeof *pair);
        g_ptr_array_add(pairs, pair);
    }
    g_hash_table_insert(by_key, key, pair);
    return pair;
}

static const char *name_for(enum pair_by pairing, const struct holding *holding)
{
    if (pairing == BY_TAG)
        return holding->tag;
    return pairing == (holding->space == SPACE_POOL ? BY_POOL : BY_TYPE) ? holding->name : NULL;
}

GPtrArray *pairs_by_name(struct side *const *sides, enum pair_by pairing)
{
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned side = 0; side < SIDES; side++) {
        for (unsigned i = 0; i < sides[side]->holdings->len; i++) {
            const struct holding *holding =
                &g_array_index(sides[side]->holdings, struct holding, i);
            const char *name = name_for(pairing, holding);
            if (!name && pairing != BY_SPACE)
                continue;
            char *key = g_strjoin(" ", space_words[holding->space], name, NULL);
            struct pair *pair = pair_for(by_key, pairs, key, holding->space, name);
            /* Sites peak at different times, so their peaks do not add up. */
            struct figures figures = holding->figures;
            figures.of[PEAK_BYTES] = 0;
            figures_add(&pair->figures[side], &figures, 1);
        }
    }
    pairs_sort(pairs);
    return pairs;
}
