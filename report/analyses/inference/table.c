/* Sums over the columns and rows of a table. */
#include "analyses/inference/table.h"

#include <string.h>

int table_column_of(const struct table *table, struct call_count call)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table->by_stack, call_key(call))) - 1;
}

int64_t table_sum(const struct table *table, const struct tally *tally,
                  const struct column_set *columns)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < tally->calls->len; i++) {
        struct call_count call = g_array_index(tally->calls, struct call_count, i);
        sum += set_has(columns, table_column_of(table, call)) ? call.count : 0;
    }
    return sum;
}

void table_sum_rows(const struct table *table, const struct column_set *columns, int64_t *sums)
{
    memset(sums, 0, table->rows->len * sizeof *sums);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const int64_t *counts = set_has(columns, i) ? table_leaf(table, i)->counts : NULL;
        for (unsigned row = 0; counts && row < table->rows->len; row++)
            sums[row] += counts[row];
    }
}

double table_total(const struct table *table, const int64_t *by_row)
{
    double total = 0;
    for (unsigned row = 0; row < table->rows->len; row++)
        total += table_objects(table, row) * (double)by_row[row];
    return total;
}

int64_t table_calls(const struct table *table, const struct column_set *columns)
{
    int64_t calls = 0;
    for (unsigned i = 0; i < table->columns->len; i++)
        calls += set_has(columns, i) ? table_column(table, i)->calls : 0;
    return calls;
}

struct column_set table_all_but(const struct table *table, const struct column_set *columns)
{
    struct column_set rest = {0};
    for (unsigned i = 0; i < table->columns->len; i++)
        if (!set_has(columns, i))
            set_add(&rest, i);
    return rest;
}

struct column_set table_side_of(const struct table *table, const struct column_set *columns,
                                bool is_release)
{
    struct column_set side = {0};
    for (unsigned i = 0; i < table->columns->len; i++)
        if (set_has(columns, i) && table_column(table, i)->is_release == is_release)
            set_add(&side, i);
    return side;
}
