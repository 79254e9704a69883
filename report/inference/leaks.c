/*
 * A suspect is a node that took enough to explain the surplus of every row. Its score is the
 * weight of the groups that can be formed without it, plus how well its takes predict the surplus.
 */
#include "inference/leaks.h"

#include "core/site.h"
#include "inference/groups.h"

#include <math.h>
#include <string.h>

enum { MOST_LEAKS = 64, MOST_RANKED = 16, MOST_SUSPECTS = 5 };

static const double SEPARATE_LEAK = 10; /* the weight that parts two leaks which could be one */
static const double EACH_FORK = 0.7, MAKER = 0.5, NOT_THE_USERS = 5, NEGLIGIBLE = 0.01;

struct suspect {
    const struct node *node;
    struct column_set cleared;
    double score, plain_score; /* with and without what names and places say */
    const struct viz_frame *line;
    double odds, plain_odds;
};

struct solver {
    const struct table *table;
    struct kinship *kinship;
    struct search balanced;
    GArray *leaks;
};

static double objects_in(const struct table *table, unsigned row)
{
    return (double)((const struct tally *)table->rows->pdata[row])->objects;
}

static bool covers(const struct table *table, const struct node *node, const int64_t *surplus)
{
    for (unsigned row = 0; row < table->rows->len; row++)
        if (node->counts[row] < surplus[row])
            return false;
    return !node->is_release;
}

/* The log likelihood of the surplus, if each take of the node leaks with one unknown chance. */
static double fit(const struct table *table, const struct node *node, const int64_t *surplus)
{
    double takes = 0, leaked = 0, ways = 0;
    for (unsigned row = 0; row < table->rows->len; row++) {
        double objects = objects_in(table, row);
        double n = (double)node->counts[row], k = (double)surplus[row];
        takes += objects * n;
        leaked += objects * k;
        ways += k > 0 ? objects * (lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)) : 0;
    }
    double sometimes = ways + lgamma(leaked + 1) + lgamma(takes - leaked + 1) - lgamma(takes + 2);
    return leaked < takes ? sometimes : log1p(exp(sometimes));
}

static struct column_set all_but(const struct table *table, const struct column_set *columns)
{
    struct column_set rest = {0};
    for (unsigned i = 0; i < table->columns->len; i++)
        if (!set_has(columns, i))
            set_add(&rest, i);
    return rest;
}

static bool has_suspect(const struct table *table, const struct column_set *group,
                        const int64_t *surplus)
{
    struct column_set outside = all_but(table, group);
    for (unsigned i = 0; i < table->nodes->len; i++) {
        const struct node *node = table_node(table, i);
        if (!set_meets_node(&outside, node) && covers(table, node, surplus))
            return true;
    }
    return false;
}

static int likeliest_first(const void *a, const void *b)
{
    return ORDER(((const struct suspect *)b)->score, ((const struct suspect *)a)->score);
}

/* `others` are the columns of other leaks. */
static GArray *score_suspects(const struct solver *solver, const int64_t *surplus,
                              struct column_set others)
{
    const struct table *table = solver->table;
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    set_join(&others, &solver->balanced.closed);
    for (unsigned i = 0; i < table->nodes->len; i++) {
        const struct node *node = table_node(table, i);
        if (set_meets_node(&others, node) || !covers(table, node, surplus))
            continue;
        struct column_set own = set_of_node(node), taken = others;
        set_join(&taken, &own);
        struct group packing = groups_pack(solver->balanced.groups, taken);
        double score = packing.weight + fit(table, node, surplus) - EACH_FORK * node->forks;
        const struct viz_frame *line = table_column(table, node->first)->lines[0];
        score -= !line || line->foreign || kinship_is_storer(solver->kinship, node->first)
                     ? NOT_THE_USERS
                     : 0;
        struct column_set leaking = all_but(table, &packing.columns);
        set_join(&leaking, &own);
        double names = groups_kinship(solver->kinship, &leaking) -
                       MAKER * kinship_is_maker(solver->kinship, node->first);
        g_array_append_val(suspects, ((struct suspect){node, packing.columns, score + names,
                                                       .plain_score = score - packing.kinship}));
    }
    g_array_sort(suspects, likeliest_first);
    return g_array_set_size(suspects, MIN(suspects->len, MOST_RANKED));
}

static const struct column *busiest(const struct table *table, const struct column_set *columns,
                                    bool is_release)
{
    const struct column *best = NULL;
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct column *column = table_column(table, i);
        if (set_has(columns, i) && column->is_release == is_release &&
            (!best || column->calls > best->calls))
            best = column;
    }
    return best;
}

/* The line to show for a node that leaked `leaked` takes: the same choice as for exact blame. */
static const struct viz_frame *line_of(const struct table *table, const struct node *node,
                                       double leaked)
{
    double takes = 0;
    for (unsigned i = node->first; i < node->end; i++)
        takes += (double)table_column(table, i)->calls;
    struct site_chooser *chooser = site_chooser_for_references(table->context);
    for (unsigned i = 0; i < table->columns->len && !table_column(table, i)->is_release; i++) {
        const struct column *column = table_column(table, i);
        bool is_own = i >= node->first && i < node->end;
        site_chooser_count(chooser, context_stack(table->context, column->stack),
                           is_own ? (int64_t)ceil(leaked * (double)column->calls / takes) : 0,
                           column->calls);
    }
    struct column_set own = set_of_node(node);
    const struct viz_frame *line = site_chooser_pick(
        chooser, context_stack(table->context, busiest(table, &own, false)->stack));
    site_chooser_free(chooser);
    return line;
}

static int by_odds(const void *a, const void *b)
{
    return ORDER(((const struct suspect *)b)->odds, ((const struct suspect *)a)->odds);
}

/* Gives each suspect its line and its chance, and adds up those with one line. */
static void merge_by_line(const struct table *table, GArray *suspects, const int64_t *surplus)
{
    struct suspect *all = (struct suspect *)(void *)suspects->data;
    double leaked = 0, best = all->score, plain_best = -INFINITY, sum = 0, plain_sum = 0;
    for (unsigned row = 0; row < table->rows->len; row++)
        leaked += objects_in(table, row) * (double)surplus[row];
    for (unsigned i = 0; i < suspects->len; i++)
        plain_best = MAX(plain_best, all[i].plain_score);
    for (unsigned i = 0; i < suspects->len; i++) {
        sum += all[i].odds = exp(all[i].score - best);
        plain_sum += all[i].plain_odds = exp(all[i].plain_score - plain_best);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < suspects->len; i++) {
        struct suspect suspect = all[i];
        suspect.line = line_of(table, suspect.node, leaked);
        unsigned same = 0;
        while (same < kept && all[same].line != suspect.line)
            same++;
        if (same == kept) {
            all[kept++] = suspect;
            all[same].odds = all[same].plain_odds = 0;
        }
        all[same].odds += suspect.odds / sum;
        all[same].plain_odds += suspect.plain_odds / plain_sum;
    }
    g_array_sort(g_array_set_size(suspects, kept), by_odds);
}

static void add_leak(struct solver *solver, const struct column_set *group, const GArray *suspects,
                     bool is_sure)
{
    const struct table *table = solver->table;
    const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
    struct column_set own = set_of_node(first->node), open = all_but(table, &first->cleared);
    const struct column *release = busiest(table, &open, true);
    struct leak leak = {{.stack = busiest(table, &own, false)->stack,
                         .release_stack = release ? release->stack : 0,
                         .line = first->line,
                         .suspects = g_ptr_array_new(),
                         .confidence = is_sure ? CONFIDENCE_INFERRED : CONFIDENCE_AMBIGUOUS},
                        *group,
                        own};
    for (unsigned i = 0; i < MIN(suspects->len, is_sure ? 1 : MOST_SUSPECTS); i++) {
        const struct suspect *suspect = &g_array_index(suspects, struct suspect, i);
        if (suspect->line && (i < 2 || MAX(suspect->odds, suspect->plain_odds) >= NEGLIGIBLE))
            g_ptr_array_add(leak.blame.suspects, (void *)suspect->line);
    }
    for (unsigned i = first->node->first; i < first->node->end; i++)
        leak.blame.takes += table_column(table, i)->calls;
    g_array_append_val(solver->leaks, leak);
}

/* How much of the surplus a node can explain, and whether the group's other takes cannot. */
static double explained_by(const struct table *table, const struct node *node,
                           const int64_t *surplus, const int64_t *group_takes, bool *is_needed)
{
    double explained = 0, takes = 1;
    *is_needed = false;
    for (unsigned row = 0; row < table->rows->len; row++) {
        explained += objects_in(table, row) * (double)MIN(surplus[row], node->counts[row]);
        takes += objects_in(table, row) * (double)node->counts[row];
        *is_needed |= surplus[row] > group_takes[row] - node->counts[row];
    }
    return explained * explained / takes;
}

/* No one line explains the group's surplus, as when a release that serves several is skipped. */
static void share_out(struct solver *solver, const struct column_set *group, int64_t *surplus)
{
    const struct table *table = solver->table;
    g_autofree int64_t *group_takes = g_new(int64_t, table->rows->len);
    struct column_set takes = {0}, outside = all_but(table, group), blamed = outside;
    for (unsigned i = 0; i < table->columns->len; i++)
        if (set_has(group, i) && !table_column(table, i)->is_release)
            set_add(&takes, i);
    groups_sum(table, &takes, group_takes);
    while (solver->leaks->len < MOST_LEAKS) {
        g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
        for (unsigned i = 0; i < table->nodes->len; i++) {
            const struct node *node = table_node(table, i);
            bool is_needed;
            double score = node->is_release || set_meets_node(&blamed, node)
                               ? 0
                               : explained_by(table, node, surplus, group_takes, &is_needed);
            if (score > 0)
                g_array_append_val(suspects, ((struct suspect){node, outside, log(score),
                                                               .plain_score = log(score)}));
        }
        if (suspects->len == 0)
            return;
        g_array_sort(suspects, likeliest_first);
        merge_by_line(table, g_array_set_size(suspects, MIN(suspects->len, MOST_RANKED)), surplus);
        const struct node *node = g_array_index(suspects, struct suspect, 0).node;
        bool is_needed;
        explained_by(table, node, surplus, group_takes, &is_needed);
        add_leak(solver, group, suspects, is_needed);
        struct column_set own = set_of_node(node);
        set_join(&blamed, &own);
        for (unsigned row = 0; row < table->rows->len; row++)
            surplus[row] -= MIN(surplus[row], node->counts[row]);
    }
}

static void blame_group(struct solver *solver, const struct column_set *group,
                        const struct column_set *others)
{
    const struct table *table = solver->table;
    g_autofree int64_t *surplus = g_new(int64_t, table->rows->len);
    groups_sum(table, group, surplus);
    g_autoptr(GArray) suspects = score_suspects(solver, surplus, *others);
    if (suspects->len == 0 || !has_suspect(table, group, surplus)) {
        share_out(solver, group, surplus);
        return;
    }
    merge_by_line(table, suspects, surplus);
    const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
    double sure = context_threshold(table->context, THRESHOLD_BLAME_CERTAINTY);
    add_leak(solver, group, suspects,
             first->node->depth > 0 && MIN(first->odds, first->plain_odds) >= sure);
}

static bool is_zero(const struct table *table, const int64_t *counts)
{
    for (unsigned row = 0; row < table->rows->len; row++)
        if (counts[row])
            return false;
    return true;
}

/* The best group that leaks a part of the surplus and no more, if it is a leak of its own. */
static bool find_part(const struct solver *solver, const struct column_set *used,
                      const int64_t *surplus, struct column_set *part)
{
    const struct table *table = solver->table;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    groups_search(&(struct search){table, solver->kinship, *used, groups, surplus});
    struct column_set rest = all_but(table, used);
    double least = has_suspect(table, &rest, surplus) ? SEPARATE_LEAK : 0;
    g_autofree int64_t *sums = g_new(int64_t, table->rows->len);
    for (unsigned i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        groups_sum(table, &group->columns, sums);
        if (group->weight > least && memcmp(sums, surplus, table->rows->len * sizeof *sums) != 0) {
            *part = group->columns;
            return true;
        }
    }
    return false;
}

/* What no balanced group clears, as one set of columns for each leak. */
static GArray *separate_leaks(const struct solver *solver)
{
    const struct table *table = solver->table;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct column_set));
    struct column_set used = groups_pack(solver->balanced.groups, solver->balanced.closed).columns;
    g_autofree int64_t *surplus = g_new(int64_t, table->rows->len);
    for (;;) {
        struct column_set part = all_but(table, &used);
        groups_sum(table, &part, surplus);
        if (is_zero(table, surplus))
            return parts;
        if (parts->len < MOST_LEAKS)
            find_part(solver, &used, surplus, &part);
        g_array_append_val(parts, part);
        set_join(&used, &part);
    }
}

GArray *leaks_find(const struct table *table)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    struct solver solver = {table, kinship_new(table),
                            .leaks = g_array_new(FALSE, FALSE, sizeof(struct leak))};
    solver.balanced = (struct search){table, solver.kinship, .groups = groups};
    groups_search(&solver.balanced);
    g_autoptr(GArray) parts = separate_leaks(&solver);
    for (unsigned i = 0; i < parts->len; i++) {
        struct column_set others = {0};
        for (unsigned k = 0; k < parts->len; k++)
            if (k != i)
                set_join(&others, &g_array_index(parts, struct column_set, k));
        blame_group(&solver, &g_array_index(parts, struct column_set, i), &others);
    }
    kinship_free(solver.kinship);
    return solver.leaks;
}
