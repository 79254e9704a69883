/*
 * Finding columns that sum to zero is the subset-sum problem, so only likely sets are tried: those
 * under one call, those of up to four nodes (by meeting in the middle), and those that row
 * reduction gives.
 */
#include "analyses/inference/groups.h"

#include "analyses/inference/reduction.h"
#include "analyses/inference/weights.h"

#include <math.h>
#include <string.h>

enum {
    MOST_GROUPS = 2000,
    MOST_OPEN_GROUPS = 100,
    MOST_TRIALS = 20000, /* in each stage */
    MOST_PAIRED_NODES = 200,
};

/* Chosen: a weight so high (10^11 to 1) that the group need not be questioned again. */
static const double BEYOND_DOUBT = 25;
static const double ROUNDING = 1e-9;

struct finder {
    struct search *search;
    GHashTable *tried;
    GArray *weak; /* struct group: they balance, but weigh nothing */
    unsigned trials;
    int64_t *sums;
};

/* One side of a group: one node or two. */
struct half {
    uint64_t fingerprint;
    const struct node *first, *second;
};

/* No release comes before its take, so going back from the end, the count is never negative. */
static bool fits_history(const struct table *table, const struct column_set *columns,
                         const int64_t *kept)
{
    for (unsigned row = 0; row < table->rows->len; row++) {
        const GArray *history = ((const struct tally *)table->rows->pdata[row])->history;
        int64_t held = kept[row];
        for (unsigned i = history ? history->len : 0; i-- > 0;) {
            struct call_count call = g_array_index(history, struct call_count, i);
            int column = table_column_of(table, call);
            if (column >= 0 && set_has(columns, column) && (held -= call.count) < 0)
                return false;
        }
    }
    return true;
}

static bool is_possible(const struct finder *finder, const struct column_set *columns)
{
    const struct search *search = finder->search;
    table_sum_rows(search->table, columns, finder->sums);
    bool leaks = false;
    for (unsigned row = 0; row < search->table->rows->len; row++) {
        int64_t sum = finder->sums[row];
        if (sum < 0 || sum > (search->max_surplus ? search->max_surplus[row] : 0))
            return false;
        leaks |= sum > 0;
    }
    return leaks == (search->max_surplus != NULL) &&
           fits_history(search->table, columns, finder->sums);
}

/* `prior` is what speaks for or against the set before its counts are seen. */
static void propose(struct finder *finder, const struct column_set *columns, double prior)
{
    struct search *search = finder->search;
    if (finder->trials++ >= MOST_TRIALS || search->groups->len >= MOST_GROUPS ||
        !g_hash_table_add(finder->tried, g_bytes_new(columns, sizeof *columns)) ||
        !is_possible(finder, columns))
        return;
    struct group group = group_weigh(search, columns, prior);
    if (group.weight > 0)
        g_array_append_val(search->groups, group);
    else if (!search->max_surplus && finder->weak->len < MOST_GROUPS)
        g_array_append_val(finder->weak, group);
}

static bool differ_only_in_names(const struct table *table, const struct group *a,
                                 const struct group *b)
{
    if (a->size != b->size ||
        fabs(a->weight - a->similarity - b->weight + b->similarity) > ROUNDING)
        return false;
    struct column_set first = table_side_of(table, &a->columns, true);
    struct column_set second = table_side_of(table, &b->columns, true);
    return memcmp(&first, &second, sizeof first) == 0;
}

/*
 * Twins are groups with the same releases and counts, such as {a | c} and {b | c} where a and b
 * take equally often. If only its names gave one a positive weight, dropping the other would let
 * names make a suspect certain.
 */
static void admit_twins(const struct finder *finder)
{
    const struct search *search = finder->search;
    unsigned admitted = search->groups->len;
    EACH (const struct group, weak, finder->weak) {
        bool is_twin = false;
        for (unsigned i = 0; i < admitted && !is_twin; i++)
            is_twin = differ_only_in_names(search->table, weak,
                                           &g_array_index(search->groups, struct group, i));
        if (is_twin && !sets_meet(&weak->columns, &search->closed))
            g_array_append_val(search->groups, *weak);
    }
}

static uint64_t fingerprint_of(const struct search *search, const struct node *node)
{
    return search->max_surplus ? node->healthy_fingerprint : node->fingerprint;
}

/* Everything that happens under one call, such as a function that borrows a reference. */
static void propose_calls(struct finder *finder)
{
    const struct table *table = finder->search->table;
    g_autoptr(GHashTable) by_line = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct viz_frame *const *lines = table_column(table, i)->lines;
        for (unsigned depth = 0; depth < MOST_DEPTH && lines[depth]; depth++) {
            struct column_set *set = g_hash_table_lookup(by_line, lines[depth]);
            if (!set) {
                g_ptr_array_add(sets, set = g_new0(struct column_set, 1));
                g_hash_table_insert(by_line, (void *)lines[depth], set);
            }
            set_add(set, i);
        }
    }
    for (unsigned i = 0; i < sets->len; i++)
        propose(finder, sets->pdata[i], SAME_CALL);
}

static int by_fingerprint(const void *left, const void *right)
{
    const struct half *a = left, *b = right;
    return ORDER(a->fingerprint, b->fingerprint) ?: ORDER(a->second != NULL, b->second != NULL);
}

static GArray *list_halves(const struct search *search, bool with_pairs)
{
    GArray *halves = g_array_new(FALSE, FALSE, sizeof(struct half));
    for (unsigned i = 0; i < search->table->nodes->len; i++) {
        const struct node *node = table_node(search->table, i);
        if (!set_meets_node(&search->closed, node))
            g_array_append_val(halves, ((struct half){fingerprint_of(search, node), node, NULL}));
    }
    unsigned singles = halves->len;
    for (unsigned i = 0; with_pairs && singles <= MOST_PAIRED_NODES && i < singles; i++) {
        for (unsigned k = i + 1; k < singles; k++) {
            struct half a = g_array_index(halves, struct half, i);
            struct half b = g_array_index(halves, struct half, k);
            if (a.first->is_release == b.first->is_release && a.first->end <= b.first->first)
                g_array_append_val(
                    halves, ((struct half){a.fingerprint + b.fingerprint, a.first, b.first}));
        }
    }
    EACH (struct half, half, halves)
        half->fingerprint = half->first->is_release ? -half->fingerprint : half->fingerprint;
    g_array_sort(halves, by_fingerprint);
    return halves;
}

static void propose_halves(struct finder *finder, const struct half *takes,
                           const struct half *releases)
{
    const struct node *nodes[] = {takes->first, takes->second, releases->first, releases->second};
    struct column_set columns = {0};
    double penalty = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        for (unsigned k = nodes[i] ? nodes[i]->first : 0; nodes[i] && k < nodes[i]->end; k++)
            set_add(&columns, k);
        penalty = MAX(penalty, nodes[i] ? nodes[i]->penalty : 0);
    }
    /* A Bonferroni correction: each node past the second multiplies the sets that were tried. */
    int further = (takes->second != NULL) + (releases->second != NULL);
    propose(finder, &columns, -penalty / 2 - further * log(finder->search->table->nodes->len));
}

/* Meets in the middle: sorting by fingerprint brings together the halves that cancel. */
static void propose_matches(struct finder *finder, bool with_pairs)
{
    g_autoptr(GArray) list = list_halves(finder->search, with_pairs);
    const struct half *halves = (const struct half *)(void *)list->data;
    for (unsigned first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && halves[end].fingerprint == halves[first].fingerprint)
            end++;
        finder->trials = 0;
        for (unsigned i = first; i < end && finder->trials < MOST_TRIALS; i++) {
            if (halves[i].first->is_release)
                continue;
            for (unsigned k = first; k < end; k++)
                if (halves[k].first->is_release)
                    propose_halves(finder, &halves[i], &halves[k]);
        }
    }
}

/* Groups of any size, which needs about as many rows as columns. */
static void propose_reduced(struct finder *finder)
{
    const struct search *search = finder->search;
    g_autoptr(GArray) sets =
        reduce_rows(search->table, &search->closed, search->max_surplus != NULL);
    EACH (const struct reduced_set, set, sets) {
        finder->trials = 0;
        propose(finder, &set->columns,
                -(MAX(set->parts, 2) - 2.0) * log(search->table->nodes->len));
    }
}

static int best_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return ORDER(b->weight / b->size, a->weight / a->size);
}

/* Leaves fewer columns for the costlier stages. A group stays open if a like rival overlaps it. */
static void close_sure_groups(struct search *search)
{
    GArray *groups = search->groups;
    g_array_sort(groups, best_first);
    for (unsigned i = 0; i < groups->len && !search->max_surplus; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        bool is_sure =
            group->weight >= BEYOND_DOUBT && !sets_meet(&group->columns, &search->closed);
        for (unsigned k = 0; is_sure && k < groups->len; k++) {
            const struct group *rival = &g_array_index(groups, struct group, k);
            is_sure = k == i || rival->size != group->size ||
                      rival->weight < group->weight - BEYOND_DOUBT / 2 ||
                      !sets_meet(&rival->columns, &group->columns);
        }
        if (is_sure)
            set_join(&search->closed, &group->columns);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < groups->len; i++)
        if (!sets_meet(&g_array_index(groups, struct group, i).columns, &search->closed))
            g_array_index(groups, struct group, kept++) = g_array_index(groups, struct group, i);
    g_array_set_size(groups, kept);
}

void groups_search(struct search *search)
{
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree int64_t *sums = g_new(int64_t, search->table->rows->len);
    g_autoptr(GArray) weak = g_array_new(FALSE, FALSE, sizeof(struct group));
    struct finder finder = {search, tried, weak, 0, sums};
    propose_calls(&finder);
    propose_matches(&finder, false);
    close_sure_groups(search);
    /* A larger group may be a leaking one and another's release, so it stays open if it can. */
    propose_matches(&finder, true);
    if (search->groups->len > MOST_OPEN_GROUPS)
        close_sure_groups(search);
    propose_reduced(&finder);
    if (search->groups->len > MOST_OPEN_GROUPS)
        close_sure_groups(search);
    admit_twins(&finder);
    g_array_sort(search->groups, best_first);
}
