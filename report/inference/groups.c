/* Proposes sets of columns in three ways, and weighs those that balance. */
#include "inference/groups.h"

#include "inference/reduction.h"
#include "inference/weights.h"

#include <math.h>
#include <string.h>

enum {
    MOST_GROUPS = 2000,
    MOST_OPEN_GROUPS = 100,
    MOST_TRIALS = 20000, /* in each stage */
    MOST_PAIRED_NODES = 200,
};

static const double BEYOND_DOUBT = 25, ROUNDING = 1e-9;

struct finder {
    struct search *search;
    GHashTable *tried;
    GArray *weak; /* struct group: they balance, but weigh nothing */
    unsigned trials;
    int64_t *sums;
};

/* One node or two, for meeting in the middle. */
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
        if (sum < 0 || sum > (search->allowance ? search->allowance[row] : 0))
            return false;
        leaks |= sum > 0;
    }
    return leaks == (search->allowance != NULL) &&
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
    else if (!search->allowance && finder->weak->len < MOST_GROUPS)
        g_array_append_val(finder->weak, group);
}

static bool differ_only_in_names(const struct table *table, const struct group *a,
                                 const struct group *b)
{
    if (a->size != b->size || fabs(a->weight - a->kinship - b->weight + b->kinship) > ROUNDING)
        return false;
    struct column_set first = table_side_of(table, &a->columns, true);
    struct column_set second = table_side_of(table, &b->columns, true);
    return memcmp(&first, &second, sizeof first) == 0;
}

/* Names must not make a suspect certain, so a group that got in by them brings its twins along. */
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
    return search->allowance ? node->healthy_fingerprint : node->fingerprint;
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
    double oddness = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(nodes); i++) {
        for (unsigned k = nodes[i] ? nodes[i]->first : 0; nodes[i] && k < nodes[i]->end; k++)
            set_add(&columns, k);
        oddness = MAX(oddness, nodes[i] ? nodes[i]->oddness : 0);
    }
    /* Each further member is one more chance of a coincidence. */
    int further = (takes->second != NULL) + (releases->second != NULL);
    propose(finder, &columns, -oddness / 2 - further * log(finder->search->table->nodes->len));
}

/* One or two takes against one or two releases, which needs few rows. */
static void propose_matches(struct finder *finder, bool with_pairs)
{
    static const struct half nothing;
    g_autoptr(GArray) list = list_halves(finder->search, with_pairs);
    const struct half *halves = (const struct half *)(void *)list->data;
    for (unsigned first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && halves[end].fingerprint == halves[first].fingerprint)
            end++;
        finder->trials = 0;
        for (unsigned i = first; i < end && finder->trials < MOST_TRIALS; i++) {
            if (halves[i].first->is_release)
                continue;
            if (!halves[i].fingerprint && !halves[i].second)
                propose_halves(finder, &halves[i], &nothing);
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
    g_autoptr(GArray) sets = reduce_rows(search->table, &search->closed, search->allowance != NULL);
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

/* Closing what is sure leaves fewer columns for the costlier stages. Twins keep a group open. */
static void close_sure_groups(struct search *search)
{
    GArray *groups = search->groups;
    g_array_sort(groups, best_first);
    for (unsigned i = 0; i < groups->len && !search->allowance; i++) {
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
    /* A larger group may be a leaking one and a stray release, so it stays open if time allows. */
    propose_matches(&finder, true);
    if (search->groups->len > MOST_OPEN_GROUPS)
        close_sure_groups(search);
    propose_reduced(&finder);
    if (search->groups->len > MOST_OPEN_GROUPS)
        close_sure_groups(search);
    admit_twins(&finder);
    g_array_sort(search->groups, best_first);
}
