/* Hides a table from one audience. */
#include "core/tables.h"

struct viz_node *table_for(enum audience audience, struct viz_node *parent, const char *key,
                           const char *label, const struct viz_column *columns)
{
    bool has_keys = audience & FOR_PROGRAMS, has_labels = audience & FOR_PEOPLE;
    struct viz_node *table =
        viz_table(parent, has_keys ? key : NULL, has_labels ? label : NULL, columns);
    for (unsigned i = 0; !has_labels && i < table->table.columns->len; i++)
        g_array_index(table->table.columns, struct viz_column, i).label = NULL;
    return table;
}
