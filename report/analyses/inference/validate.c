/* The invariants of the table of counts. */
#include "analyses/inference/table.h"

static const char *node_flaw(const struct table *table, const struct node *node)
{
    if (node->first >= node->end || node->end > table->columns->len)
        return "a node is not a range of columns";
    uint64_t fingerprint = 0;
    for (unsigned i = node->first; i < node->end; i++) {
        const struct column *column = table_column(table, i);
        if (column->is_release != node->is_release ||
            memcmp(column->lines, table_column(table, node->first)->lines,
                   node->depth * sizeof *column->lines) != 0)
            return "the columns of a node do not share its lines";
        fingerprint += table_leaf(table, i)->fingerprint;
    }
    return fingerprint == node->fingerprint ? NULL : "a node's hash is not the sum of its columns'";
}

static const char *row_flaw(const struct table *table, unsigned row)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < table->columns->len; i++) {
        int64_t count = table_leaf(table, i)->counts[row];
        if (table_column(table, i)->is_release ? count > 0 : count < 0)
            return "a count has the sign of the other side";
        sum += count;
    }
    return sum == table->surplus[row] ? NULL : "a row does not sum to its surplus";
}

const char *table_flaw(const struct table *table)
{
    const char *flaw = table->columns->len > MOST_COLUMNS ? "a set cannot hold all columns" : NULL;
    for (unsigned i = 0; i < table->columns->len && !flaw; i++)
        if (table_leaf(table, i)->first != i || table_leaf(table, i)->end != i + 1)
            flaw = "a column has no node of its own";
    for (unsigned i = 0; i < table->nodes->len && !flaw; i++)
        flaw = node_flaw(table, table_node(table, i));
    for (unsigned row = 0; row < table->rows->len && !flaw; row++)
        flaw = row_flaw(table, row);
    return flaw;
}
