/* Tables that only programs see, or only people. */
#ifndef REPORT_CORE_TABLES_H
#define REPORT_CORE_TABLES_H

#include <viz.h>

enum audience { FOR_PROGRAMS = 1, FOR_PEOPLE = 2, FOR_BOTH = FOR_PROGRAMS | FOR_PEOPLE };

/* As viz_table, without the keys or labels that `audience` has no use for. */
struct viz_node *table_for(enum audience audience, struct viz_node *parent, const char *key,
                           const char *label, const struct viz_column *columns);

#endif
