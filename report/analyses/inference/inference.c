/*
 * Solves an evenly spaced sample of the tallies, and tries the solution on all of them. Survivors
 * that it does not explain join the sample for another round.
 */
#include "analyses/inference/inference.h"

#include "analyses/inference/leaks.h"
#include "analyses/inference/netting.h"

enum { SAMPLED_ROWS = 256, MOST_ROUNDS = 3 };

static void add_sample(GPtrArray *rows, const GPtrArray *tallies)
{
    unsigned count = MIN(tallies->len, SAMPLED_ROWS);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(rows, tallies->pdata[(uint64_t)i * tallies->len / count]);
}

/* Gives each leak in turn as much of the surplus as its suspect took, and returns the rest. */
static int64_t share_surplus(const struct table *table, const GArray *leaks, struct tally *tally)
{
    int64_t left = tally_surplus(tally);
    g_array_set_size(tally->portions, 0);
    int64_t in_group = 0;
    for (unsigned i = 0; i < leaks->len && left > 0; i++) {
        const struct leak *leak = &g_array_index(leaks, struct leak, i);
        if (i == 0 || !sets_meet(&leak->group, &leak[-1].group))
            in_group = table_sum(table, tally, &leak->group);
        int64_t taken = table_sum(table, tally, &leak->suspect);
        struct portion portion = {i, MIN(MIN(left, in_group), taken)};
        if (portion.count <= 0)
            continue;
        g_array_append_val(tally->portions, portion);
        left -= portion.count;
        in_group -= portion.count;
    }
    return left;
}

static void clear_blame(void *blame)
{
    g_ptr_array_unref(((struct blame *)blame)->suspects);
}

/* For a surplus that no leak explains: of the object's takes, the one made least often overall. */
static void blame_rarest_take(const struct table *table, GArray *blames, GHashTable *by_column,
                              struct tally *tally, int64_t left)
{
    const struct column *rarest = NULL;
    for (unsigned i = 0; i < tally->calls->len; i++) {
        struct call_count call = g_array_index(tally->calls, struct call_count, i);
        const struct column *column = table_column(table, table_column_of(table, call));
        if (call.count > 0 && (!rarest || column->calls < rarest->calls))
            rarest = column;
    }
    if (!rarest)
        return;
    if (!g_hash_table_contains(by_column, rarest)) {
        struct blame blame = {rarest->stack,        0,
                              rarest->lines[0],     .suspects = g_ptr_array_new(),
                              CONFIDENCE_AMBIGUOUS, rarest->calls};
        if (blame.line)
            g_ptr_array_add(blame.suspects, (void *)blame.line);
        g_hash_table_insert(by_column, (void *)rarest, GUINT_TO_POINTER(blames->len));
        g_array_append_val(blames, blame);
    }
    struct portion portion = {GPOINTER_TO_UINT(g_hash_table_lookup(by_column, rarest)), left};
    g_array_append_val(tally->portions, portion);
}

/* Leaves in `unexplained` the survivors whose surplus the solution does not cover. */
static GArray *solve(struct context *context, const GPtrArray *tallies, const GPtrArray *rows,
                     GPtrArray *unexplained)
{
    struct table *table = table_new(context, tallies, rows);
    g_autoptr(GArray) leaks = leaks_find(table);
    GArray *blames = g_array_new(FALSE, FALSE, sizeof(struct blame));
    g_array_set_clear_func(blames, clear_blame);
    for (unsigned i = 0; i < leaks->len; i++)
        g_array_append_val(blames, g_array_index(leaks, struct leak, i).blame);
    g_autoptr(GHashTable) by_column = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < tallies->len; i++) {
        int64_t left = share_surplus(table, leaks, tallies->pdata[i]);
        if (left > 0) {
            blame_rarest_take(table, blames, by_column, tallies->pdata[i], left);
            g_ptr_array_add(unexplained, tallies->pdata[i]);
        }
    }
    table_free(table);
    return blames;
}

GArray *infer_blame(struct context *context, const GPtrArray *tallies)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GPtrArray) healthy = g_ptr_array_new();
    g_autoptr(GPtrArray) unexplained = g_ptr_array_new();
    net_library_calls(context, tallies);
    for (unsigned i = 0; i < tallies->len; i++)
        g_ptr_array_add(tally_surplus(tallies->pdata[i]) > 0 ? unexplained : healthy,
                        tallies->pdata[i]);
    add_sample(rows, healthy);
    bool is_sampled = unexplained->len > SAMPLED_ROWS;
    for (unsigned round = 1;; round++) {
        add_sample(rows, unexplained);
        g_ptr_array_set_size(unexplained, 0);
        GArray *blames = solve(context, tallies, rows, unexplained);
        if (!is_sampled || unexplained->len == 0 || round == MOST_ROUNDS)
            return blames;
        g_array_unref(blames);
    }
}
