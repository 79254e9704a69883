/*
 * Presumes one leak, for parsimony. It splits off another where some of the uncleared columns
 * cancel on the healthy objects by themselves, and so are a leaking group of their own.
 */
#include "analyses/inference/leaks.h"

#include "core/site.h"

#include "analyses/inference/births.h"
#include "analyses/inference/suspects.h"

#include <string.h>

enum { MOST_LEAKS = 64, MOST_SUSPECTS = 5 };

/* Chosen, and checked with the blame benchmark, whose programs have only one leak each. */
static const double SEPARATE_LEAK = 7; /* the weight needed to split off a leaking group */
static const double IMPLAUSIBLE = 15;  /* the most weight that is given up to blame one line */
static const double SECOND_LEAK = 5;   /* the weight against two leaks where one would do */
static const double NEGLIGIBLE = 0.01; /* less likely suspects are not listed */

struct solver {
    const struct table *table;
    struct search balanced;
    GArray *leaks;
};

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

/* All that were made at `line` through the same helpers as in `example`, cleared or not. */
static int64_t takes_at(const struct table *table, const struct column *example,
                        const struct viz_frame *line)
{
    size_t depth = 1;
    while (example && depth < MOST_DEPTH && example->lines[depth - 1] != line)
        depth++;
    int64_t takes = 0;
    for (unsigned i = 0; example && i < table->columns->len; i++) {
        const struct column *column = table_column(table, i);
        if (!column->is_release && memcmp(column->lines, example->lines, depth * sizeof line) == 0)
            takes += column->calls;
    }
    return takes;
}

/* A line that also gives back what other groups took is a helper. */
static const struct viz_frame *release_line_of(const struct table *table,
                                               const struct column_set *group,
                                               const struct column *release)
{
    struct site_chooser *chooser = site_chooser_for_references(table->context);
    for (unsigned i = 0; i < table->columns->len; i++)
        if (table_column(table, i)->is_release)
            site_chooser_add(chooser, context_stack(table->context, table_column(table, i)->stack),
                             set_has(group, i));
    const struct viz_frame *line =
        site_chooser_pick(chooser, context_stack(table->context, release->stack));
    site_chooser_free(chooser);
    return line;
}

/* A count that rose where nothing was watching it was set right with a take that has no stack. */
static bool has_unseen_takes(const struct table *table)
{
    int column = table_column_of(table, (struct call_count){0, 1});
    for (unsigned row = 0; column >= 0 && row < table->rows->len; row++)
        if (table->surplus[row] && table_leaf(table, column)->counts[row] >= table->surplus[row])
            return true;
    return false;
}

static void add_leak(struct solver *solver, const struct column_set *group, const GArray *suspects,
                     bool is_sure)
{
    const struct table *table = solver->table;
    const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
    const struct column *take = busiest(table, &first->takes, false);
    const struct column *release = busiest(table, &first->partition.leaking, true);
    is_sure &= take && !has_unseen_takes(table) && take->lines[0] &&
               !births_were_given_back(table, &first->takes) &&
               !births_have_twin(table, &first->takes);
    struct leak leak = {{.stack = take ? take->stack : 0,
                         .release_stack = release ? release->stack : 0,
                         .line = first->line,
                         .suspects = g_ptr_array_new(),
                         .confidence = is_sure ? CONFIDENCE_INFERRED : CONFIDENCE_AMBIGUOUS,
                         .takes = takes_at(table, take, first->line)},
                        *group,
                        first->takes};
    if (release)
        leak.blame.release_line = release_line_of(table, &first->partition.leaking, release);
    for (unsigned i = 0; i < MIN(suspects->len, is_sure ? 1 : MOST_SUSPECTS); i++) {
        const struct suspect *suspect = &g_array_index(suspects, struct suspect, i);
        if (suspect->line &&
            (i < 2 || MAX(suspect->probability, suspect->probability_by_counts) >= NEGLIGIBLE))
            g_ptr_array_add(leak.blame.suspects, (void *)suspect->line);
    }
    g_array_append_val(solver->leaks, leak);
}

/*
 * Greedy set cover, for when no one line explains the group's surplus, as when a release that
 * serves several is skipped. A line is surely guilty if the group's other takes are too few for
 * some row.
 */
static void cover_greedily(struct solver *solver, const struct column_set *group, int64_t *surplus)
{
    const struct table *table = solver->table;
    struct column_set takes = table_side_of(table, group, false),
                      blamed = table_all_but(table, group);
    g_autofree int64_t *whole = g_memdup2(surplus, table->rows->len * sizeof *surplus);
    g_autofree int64_t *all = g_new(int64_t, table->rows->len);
    g_autofree int64_t *own = g_new(int64_t, table->rows->len);
    table_sum_rows(table, &takes, all);
    while (solver->leaks->len < MOST_LEAKS) {
        g_autoptr(GArray) suspects = suspects_for_some(&solver->balanced, surplus, &blamed);
        if (suspects->len == 0)
            return;
        const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
        table_sum_rows(table, &first->takes, own);
        bool is_needed = false;
        for (unsigned row = 0; row < table->rows->len; row++) {
            is_needed |= whole[row] > all[row] - own[row];
            surplus[row] -= MIN(surplus[row], own[row]);
        }
        add_leak(solver, group, suspects, is_needed);
        set_join(&blamed, &first->takes);
    }
}

/*
 * The likeliest line is passed over if sure groups would have to be broken up for it, or if a few
 * lines that are never released explain the surplus as well.
 */
static bool is_plausible(const struct solver *solver, const GArray *suspects,
                         const struct column_set *others)
{
    if (suspects->len == 0)
        return false;
    struct partition best = groups_partition(&solver->balanced, others, &(struct column_set){0});
    const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
    if (births_meet_at(solver->table, &best.leaking, &first->takes))
        return true;
    bool is_several = !busiest(solver->table, &best.leaking, true) &&
                      busiest(solver->table, &first->partition.leaking, true);
    return first->partition.weight > best.weight - IMPLAUSIBLE &&
           !(is_several && first->score < best.weight - SECOND_LEAK);
}

static void blame_group(struct solver *solver, const struct column_set *group,
                        const struct column_set *others)
{
    const struct table *table = solver->table;
    g_autofree int64_t *surplus = g_new(int64_t, table->rows->len);
    table_sum_rows(table, group, surplus);
    g_autoptr(GArray) suspects = suspects_for_all(&solver->balanced, surplus, *others);
    if (!is_plausible(solver, suspects, others)) {
        cover_greedily(solver, group, surplus);
        return;
    }
    const struct suspect *first = &g_array_index(suspects, struct suspect, 0);
    double sure = context_threshold(table->context, THRESHOLD_BLAME_MIN_CERTAINTY);
    add_leak(solver, group, suspects,
             MIN(first->probability, first->probability_by_counts) >= sure);
}

/*
 * A group with no releases has no weight to speak for it. So this is a likelihood ratio instead:
 * that all its takes leak and `first` leaks the rest, against `first` leaking everything.
 */
static double gain_from_splitting(const struct table *table, const struct group *group,
                                  const int64_t *sums, const struct suspect *first,
                                  const int64_t *surplus)
{
    if (busiest(table, &group->columns, true) || sets_meet(&group->columns, &first->takes))
        return 0;
    g_autofree int64_t *takes = g_new(int64_t, table->rows->len);
    g_autofree int64_t *rest = g_new(int64_t, table->rows->len);
    table_sum_rows(table, &first->takes, takes);
    for (unsigned row = 0; row < table->rows->len; row++)
        rest[row] = surplus[row] - sums[row];
    return MAX(suspect_likelihood(table, sums, sums) + suspect_likelihood(table, takes, rest) -
                   suspect_likelihood(table, takes, surplus),
               0);
}

/* The best group that leaks a part of the surplus and no more, if it is a leak of its own. */
static void find_part(const struct solver *solver, const struct column_set *used,
                      const int64_t *surplus, struct column_set *part)
{
    const struct table *table = solver->table;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_autoptr(GArray) suspects = suspects_for_all(&solver->balanced, surplus, *used);
    groups_search(&(struct search){table, solver->balanced.similarity, *used, groups, surplus});
    struct column_set unused = table_all_but(table, used);
    const struct suspect *first =
        is_plausible(solver, suspects, used) ? &g_array_index(suspects, struct suspect, 0) : NULL;
    if (first && births_meet_at(table, &unused, &first->takes))
        return;
    g_autofree int64_t *sums = g_new(int64_t, table->rows->len);
    EACH (const struct group, group, groups) {
        table_sum_rows(table, &group->columns, sums);
        /* A line's callers are not split from each other. */
        struct column_set outside = table_all_but(table, &group->columns);
        bool splits_a_line = first && sets_meet(&group->columns, &first->takes) &&
                             sets_meet(&outside, &first->takes);
        double needed =
            first ? SEPARATE_LEAK - gain_from_splitting(table, group, sums, first, surplus) : 0;
        if (!splits_a_line && group->weight > needed &&
            memcmp(sums, surplus, table->rows->len * sizeof *sums) != 0) {
            *part = group->columns;
            return;
        }
    }
}

/* The groups that balance, chosen so that one line is left to blame if that costs little. */
static struct column_set cleared_columns(const struct solver *solver)
{
    const struct table *table = solver->table;
    struct column_set none = {0};
    g_autoptr(GArray) suspects = suspects_for_all(&solver->balanced, table->surplus, none);
    struct partition partition = is_plausible(solver, suspects, &none)
                                     ? g_array_index(suspects, struct suspect, 0).partition
                                     : groups_partition(&solver->balanced, &none, &none);
    return table_all_but(table, &partition.leaking);
}

/* What no balanced group clears, as one set of columns for each leak. */
static GArray *separate_leaks(const struct solver *solver)
{
    const struct table *table = solver->table;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct column_set));
    struct column_set used = cleared_columns(solver);
    g_autofree int64_t *surplus = g_new(int64_t, table->rows->len);
    for (;;) {
        struct column_set part = table_all_but(table, &used);
        table_sum_rows(table, &part, surplus);
        if (table_total(table, surplus) == 0)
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
    struct similarity *similarity = similarity_new(table);
    struct solver solver = {table,
                            {table, similarity, .groups = groups},
                            g_array_new(FALSE, FALSE, sizeof(struct leak))};
    groups_search(&solver.balanced);
    g_autoptr(GArray) parts = separate_leaks(&solver);
    for (unsigned i = 0; i < parts->len; i++) {
        struct column_set others = {0};
        for (unsigned k = 0; k < parts->len; k++)
            if (k != i)
                set_join(&others, &g_array_index(parts, struct column_set, k));
        blame_group(&solver, &g_array_index(parts, struct column_set, i), &others);
    }
    similarity_free(similarity);
    return solver.leaks;
}
