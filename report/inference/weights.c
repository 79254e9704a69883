/* A group earns the surprise of the releases that it explains, and pays for each member. */
#include "inference/weights.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_OPENINGS = 24 };

/* What the closest kinship, being a group at all, and each factor e in its counts are worth. */
static const double KINSHIP = 4, ANY_GROUP = 1, LARGE_COUNTS = 1.5;

static int rising(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* What it takes to spell out some counts: their size, their distinct values, and their order. */
static double information_in(int64_t *counts, unsigned length)
{
    qsort(counts, length, sizeof *counts, rising);
    double information = lgamma(length + 1) + LARGE_COUNTS * log((double)MAX(counts[0], 1));
    for (unsigned first = 0, end = 0; first < length; first = end) {
        while (end < length && counts[end] == counts[first])
            end++;
        information -= lgamma(end - first + 1);
        information += end < length ? log((double)(counts[end] - counts[first])) : 0;
    }
    return information;
}

/* How unlikely it is that some takes match these releases by chance. */
static double surprise(const struct search *search, const struct column_set *columns)
{
    const struct table *table = search->table;
    g_autofree int64_t *sums = g_new(int64_t, table->rows->len);
    struct column_set releases = table_side_of(table, columns, true);
    table_sum_rows(table, &releases, sums);
    unsigned rows = 0;
    for (unsigned row = 0; row < table->rows->len; row++)
        if (!search->allowance || !table->surplus[row])
            sums[rows++] = -sums[row];
    return rows ? information_in(sums, rows) : 0;
}

struct group group_weigh(const struct search *search, const struct column_set *columns,
                         double prior)
{
    struct group group = {*columns, .kinship = KINSHIP * kinship_within(search->kinship, columns)};
    for (size_t i = 0; i < G_N_ELEMENTS(columns->words); i++)
        group.size += __builtin_popcountll(columns->words[i]);
    group.weight = ANY_GROUP + prior + surprise(search, columns) + group.kinship;
    return group;
}

/* Takes `opening`, unless it is NULL, and then the best that still fit. */
static struct group pack(const GArray *groups, struct column_set taken, const struct group *opening)
{
    struct group packing = {.columns = taken};
    for (int i = opening ? -1 : 0; i < (int)groups->len; i++) {
        const struct group *group = i < 0 ? opening : &g_array_index(groups, struct group, i);
        if (sets_meet(&group->columns, &packing.columns))
            continue;
        set_join(&packing.columns, &group->columns);
        packing.weight += group->weight;
        packing.kinship += group->kinship;
    }
    return packing;
}

/* How many whole nodes it takes to make up a set. */
static unsigned count_parts(const struct table *table, const struct column_set *columns)
{
    struct column_set outside = table_all_but(table, columns);
    unsigned parts = 0;
    for (unsigned i = 0, end = 0; i < table->nodes->len; i++) {
        const struct node *node = table_node(table, i);
        if (node->first >= end && !set_meets_node(&outside, node)) {
            parts++;
            end = node->end;
        }
    }
    return parts;
}

/* Whether the columns take and release under one call that no other column is under. */
static bool is_one_call(const struct table *table, const struct column_set *columns)
{
    unsigned last = table->columns->len;
    while (last > 0 && !set_has(columns, last - 1))
        last--;
    const struct column *release = last ? table_column(table, last - 1) : NULL;
    for (unsigned depth = 0; release && release->is_release && depth < MOST_DEPTH; depth++) {
        bool is_same = release->lines[depth] != NULL;
        for (unsigned i = 0; i < table->columns->len && is_same; i++) {
            bool is_under = false;
            for (unsigned k = 0; k < MOST_DEPTH; k++)
                is_under |= table_column(table, i)->lines[k] == release->lines[depth];
            is_same = is_under == set_has(columns, i);
        }
        if (is_same)
            return true;
    }
    return false;
}

static struct division complete(const struct search *balanced, const struct group *packing,
                                const struct column_set *guilty)
{
    const struct table *table = balanced->table;
    struct column_set leaking = table_all_but(table, &packing->columns);
    set_join(&leaking, guilty);
    double further = MAX(count_parts(table, &leaking), 2) - 2.0;
    double prior = is_one_call(table, &leaking) ? SAME_CALL : -further * log(table->nodes->len);
    struct group rest = group_weigh(balanced, &leaking, prior);
    return (struct division){leaking, packing->weight + rest.weight,
                             packing->kinship + rest.kinship};
}

struct division groups_divide(const struct search *balanced, const struct column_set *others,
                              const struct column_set *guilty)
{
    const GArray *groups = balanced->groups;
    struct column_set taken = balanced->closed;
    set_join(&taken, others);
    set_join(&taken, guilty);
    struct group greedy = pack(groups, taken, NULL);
    struct division best = complete(balanced, &greedy, guilty);

    /* One coincidence can crowd out several true groups, so those left over get to go first too. */
    struct column_set left = table_all_but(balanced->table, &greedy.columns);
    for (unsigned i = 0, openings = 0; i < groups->len && openings < MOST_OPENINGS; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        if (sets_meet(&group->columns, &taken) || !sets_meet(&group->columns, &left))
            continue;
        openings++;
        struct group packing = pack(groups, taken, group);
        struct division division = complete(balanced, &packing, guilty);
        best = division.weight > best.weight ? division : best;
    }
    return best;
}
