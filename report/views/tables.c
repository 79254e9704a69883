/* The page's tables of sites and objects. */
#include "core/site.h"
#include "views/parts.h"
#include "views/tables.sql.h"

enum { SITES_BY_MEASURE = 700, MOST_OBJECTS = 1500 };

/* Null cells leave a column out where no row needs it. */
static struct viz_value pid_cell(const struct context *context, struct query *row, int column)
{
    return context->processes->len > 1
               ? viz_id(context_process(context, (uint32_t)query_int(row, column))->pid)
               : viz_null();
}

static struct viz_value cell(struct query *row, int column, enum viz_type type)
{
    if (query_is_null(row, column))
        return viz_null();
    return type == VIZ_TEXT ? viz_text(query_text(row, column))
                            : VIZ_VALUE(type, integer, query_int(row, column));
}

void site_table_show(struct context *context, const struct leaks *leaks, struct viz_node *parent)
{
    static const struct viz_column columns[] = {
        {NULL, "site"},        {NULL, "pid"},       {NULL, "pool or mapping"},
        {NULL, "tag"},         {NULL, "live"},      {NULL, "blocks"},
        {NULL, "peak"},        {NULL, "allocated"}, {NULL, "allocations"},
        {NULL, "short-lived"}, {NULL, "stack"},     {0}};
    struct viz_node *table = viz_table(parent, NULL, "Memory by call stack", columns);
    int64_t shown = 0, all = 0;
    struct query *row = record_query(context->record, SQL_sites, "u", SITES_BY_MEASURE);
    for (; query_next(row); shown++) {
        const struct viz_stack *stack = context_stack(context, query_int(row, 0));
        VIZ_ROW(table, viz_frame(leaks_site(leaks, stack)), pid_cell(context, row, 1),
                cell(row, 2, VIZ_TEXT), cell(row, 3, VIZ_TEXT), cell(row, 4, VIZ_BYTES),
                cell(row, 5, VIZ_COUNT), cell(row, 6, VIZ_BYTES), cell(row, 7, VIZ_BYTES),
                cell(row, 8, VIZ_COUNT), cell(row, 9, VIZ_COUNT), viz_stack(stack));
        all = query_int(row, 10);
    }
    if (shown < all)
        viz_paragraph(parent, VIZ_MUTED,
                      "%s of %s are listed: the largest by live bytes, by peak and by allocations. "
                      "track sites --limit 0 lists all.",
                      VIZ_WORDS(viz_count(shown)), VIZ_COUNTED(all, "stacks"));
}

static void show_types(struct context *context, struct viz_node *parent)
{
    static const struct viz_column columns[] = {{NULL, "type"},
                                                {NULL, "alive"},
                                                {NULL, "bytes"},
                                                {NULL, "on the GPU"},
                                                {NULL, "references"},
                                                {NULL, "made"},
                                                {0}};
    struct viz_node *table = viz_table(parent, NULL, "Types", columns);
    for (struct query *row = record_query(context->record, SQL_types, ""); query_next(row);)
        VIZ_ROW(table, cell(row, 0, VIZ_TEXT), cell(row, 1, VIZ_COUNT), cell(row, 2, VIZ_BYTES),
                cell(row, 3, VIZ_BYTES), cell(row, 4, VIZ_COUNT), cell(row, 5, VIZ_COUNT));
}

static void note_limit(struct viz_node *parent, int64_t all, const char *plural)
{
    if (all > MOST_OBJECTS)
        viz_paragraph(parent, VIZ_MUTED, "The largest %s of %s are listed.",
                      VIZ_WORDS(viz_count(MOST_OBJECTS)), VIZ_COUNTED(all, plural));
}

static void show_objects(struct context *context, struct viz_node *parent)
{
    static const struct viz_column columns[] = {{NULL, "type"},
                                                {NULL, "key"},
                                                {NULL, "pid"},
                                                {NULL, "state"},
                                                {NULL, "bytes"},
                                                {NULL, "on the GPU"},
                                                {NULL, "references"},
                                                {NULL, "since frame"},
                                                {NULL, "made at"},
                                                {NULL, "stack"},
                                                {0}};
    struct viz_node *table = viz_table(parent, NULL, "Objects still alive", columns);
    struct query *row = record_query(context->record, SQL_objects, "u", MOST_OBJECTS);
    while (query_next(row)) {
        const struct viz_stack *stack = context_stack(context, query_int(row, 0));
        VIZ_ROW(table, cell(row, 2, VIZ_TEXT), cell(row, 3, VIZ_TEXT), pid_cell(context, row, 1),
                cell(row, 4, VIZ_TEXT), cell(row, 5, VIZ_BYTES), cell(row, 6, VIZ_BYTES),
                cell(row, 7, VIZ_COUNT), cell(row, 8, VIZ_COUNT), viz_frame(site_of(stack)),
                viz_stack(stack));
    }
    for (row = record_query(context->record, SQL_object_count, ""); query_next(row);)
        note_limit(parent, query_int(row, 0), "objects");
}

static void show_keys(struct context *context, struct viz_node *parent)
{
    static const struct viz_column columns[] = {
        {NULL, "type"},  {NULL, "key"},     {NULL, "pid"},    {NULL, "bytes"}, {NULL, "on the GPU"},
        {NULL, "loads"}, {NULL, "reloads"}, {NULL, "reuses"}, {NULL, "alive"}, {0}};
    struct viz_node *table = viz_table(parent, NULL, "Every key that was loaded", columns);
    int64_t all = 0;
    struct query *row = record_query(context->record, SQL_keys, "u", MOST_OBJECTS);
    while (query_next(row)) {
        VIZ_ROW(table, cell(row, 1, VIZ_TEXT), cell(row, 2, VIZ_TEXT), pid_cell(context, row, 0),
                cell(row, 3, VIZ_BYTES), cell(row, 4, VIZ_BYTES), cell(row, 5, VIZ_COUNT),
                cell(row, 6, VIZ_COUNT), cell(row, 7, VIZ_COUNT), cell(row, 8, VIZ_COUNT));
        all = query_int(row, 9);
    }
    note_limit(parent, all, "keys");
}

void object_tables_show(struct context *context, struct viz_node *parent)
{
    show_types(context, parent);
    show_objects(context, parent);
    show_keys(context, parent);
}
