/* Looks for labels and rows, so that no writer shows a heading over nothing. */
#include "seen.h"

#include "chart/chart.h"

/* Whether it has a row, and a column that people see. */
static bool table_is_seen(const struct viz_table *table)
{
    for (unsigned i = 0; i < table->columns->len; i++)
        if (g_array_index(table->columns, struct viz_column, i).label)
            return table->cells->len > 0;
    return false;
}

/* The tables of an interactive view are for its script, and have no labels. */
static bool has_data(const struct viz_node *widget)
{
    for (unsigned i = 0; i < widget->children->len; i++) {
        const struct viz_node *child = widget->children->pdata[i];
        if (child->kind == VIZ_TABLE && child->table.cells->len)
            return true;
    }
    return false;
}

bool is_seen(const struct viz_node *node, enum medium medium)
{
    if (node->shown == VIZ_NEVER ||
        node->shown == (medium == IN_BRIEF_TEXT ? VIZ_IN_FULL : VIZ_IN_BRIEF))
        return false;
    if (node->role == VIZ_FLAMES || node->role == VIZ_LIFECYCLE || node->role == VIZ_OWNERS)
        return medium == ON_PAGE && has_data(node);
    switch (node->kind) {
    case VIZ_SECTION:
    case VIZ_LIST:
        for (unsigned i = 0; i < node->children->len; i++)
            if (is_seen(node->children->pdata[i], medium))
                return true;
        return false;
    case VIZ_FIELD:
        return node->label && node->value.type != VIZ_NULL;
    case VIZ_TABLE:
        return table_is_seen(&node->table);
    case VIZ_CHART:
        return !chart_is_empty(&node->chart);
    case VIZ_GRAPH:
        return medium == ON_PAGE && node->graph.vertices->len > 0;
    default:
        return true;
    }
}
