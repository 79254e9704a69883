/*
 * Weighs by minimum description length. If a group is real, the counts of its releases follow from
 * those of its takes and need not be written down; its weight is the length that this saves. Takes
 * of 1,1,1,1 match releases of 1,1,1,1 by chance and save nothing. A match of 3,0,7,2 saves 5.3.
 */
#include "analyses/inference/weights.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_OPENINGS = 24 };

/* Tuned: the weights for perfect similarity, for any group, and for each factor e in its counts. */
static const double SIMILARITY = 4, ANY_GROUP = 1, LARGE_COUNTS = 1.5;

static int rising(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* Codes the smallest count, the gaps between distinct ones, and their order (a multinomial). */
static double description_length(int64_t *counts, unsigned length)
{
    qsort(counts, length, sizeof *counts, rising);
    double nats = lgamma(length + 1) + LARGE_COUNTS * log((double)MAX(counts[0], 1));
    for (unsigned first = 0, end = 0; first < length; first = end) {
        while (end < length && counts[end] == counts[first])
            end++;
        nats -= lgamma(end - first + 1);
        nats += end < length ? log((double)(counts[end] - counts[first])) : 0;
    }
    return nats;
}

/* In a leaking group, only the healthy rows follow from the takes. */
static double length_of_releases(const struct search *search, const struct column_set *columns)
{
    const struct table *table = search->table;
    g_autofree int64_t *sums = g_new(int64_t, table->rows->len);
    struct column_set releases = table_side_of(table, columns, true);
    table_sum_rows(table, &releases, sums);
    unsigned rows = 0;
    for (unsigned row = 0; row < table->rows->len; row++)
        if (!search->max_surplus || !table->surplus[row])
            sums[rows++] = -sums[row];
    return rows ? description_length(sums, rows) : 0;
}

struct group group_weigh(const struct search *search, const struct column_set *columns,
                         double prior)
{
    struct group group = {*columns, .similarity = SIMILARITY *
                                                  similarity_within(search->similarity, columns)};
    for (size_t i = 0; i < G_N_ELEMENTS(columns->words); i++)
        group.size += __builtin_popcountll(columns->words[i]);
    group.weight = ANY_GROUP + prior + length_of_releases(search, columns) + group.similarity;
    return group;
}

/* Greedy set packing: `opening`, unless it is NULL, and then the best groups that still fit. */
static struct group pack(const GArray *groups, struct column_set taken, const struct group *opening)
{
    struct group packing = {.columns = taken};
    for (int i = opening ? -1 : 0; i < (int)groups->len; i++) {
        const struct group *group = i < 0 ? opening : &g_array_index(groups, struct group, i);
        if (sets_meet(&group->columns, &packing.columns))
            continue;
        set_join(&packing.columns, &group->columns);
        packing.weight += group->weight;
        packing.similarity += group->similarity;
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

/* What the packing leaves is weighed as one more group, the one that leaks. */
static struct partition complete(const struct search *balanced, const struct group *packing,
                                 const struct column_set *guilty)
{
    const struct table *table = balanced->table;
    struct column_set leaking = table_all_but(table, &packing->columns);
    set_join(&leaking, guilty);
    double further = MAX(count_parts(table, &leaking), 2) - 2.0;
    double prior = is_one_call(table, &leaking) ? SAME_CALL : -further * log(table->nodes->len);
    struct group rest = group_weigh(balanced, &leaking, prior);
    return (struct partition){leaking, packing->weight + rest.weight,
                              packing->similarity + rest.similarity};
}

struct partition groups_partition(const struct search *balanced, const struct column_set *others,
                                  const struct column_set *guilty)
{
    const GArray *groups = balanced->groups;
    struct column_set taken = balanced->closed;
    set_join(&taken, others);
    set_join(&taken, guilty);
    struct group greedy = pack(groups, taken, NULL);
    struct partition best = complete(balanced, &greedy, guilty);

    /* One coincidence can crowd out several true groups, so it restarts from each one left over. */
    struct column_set left = table_all_but(balanced->table, &greedy.columns);
    for (unsigned i = 0, openings = 0; i < groups->len && openings < MOST_OPENINGS; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        if (sets_meet(&group->columns, &taken) || !sets_meet(&group->columns, &left))
            continue;
        openings++;
        struct group packing = pack(groups, taken, group);
        struct partition partition = complete(balanced, &packing, guilty);
        best = partition.weight > best.weight ? partition : best;
    }
    return best;
}
