/* The page's tables of sites and objects. */
#include "analyses/views/parts.h"
#include "analyses/views/tables.sql.h"
#include "core/site.h"

enum { SITES_BY_MEASURE = 700, MOST_OBJECTS = 1500 };

/* Null cells leave a column out where no row needs it. */
static struct viz_value pid_cell(const struct context *context, int64_t process)
{
    return context->processes->len > 1 ? viz_id(context_process(context, (uint32_t)process)->pid)
                                       : viz_null();
}

static struct viz_value gpu_cell(int64_t bytes)
{
    return bytes ? viz_bytes(bytes) : viz_null();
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
    const struct sites_row *row = sql_sites(context->record, SITES_BY_MEASURE);
    for (; row; row = NEXT_ROW(row), shown++) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        VIZ_ROW(table, viz_frame(leaks_site(leaks, stack)), pid_cell(context, row->process),
                viz_text(row->place), viz_text(row->tag), viz_bytes(row->live_bytes),
                viz_count(row->live_count), viz_bytes(row->peak_bytes), viz_bytes(row->total_bytes),
                viz_count(row->total_count), viz_count(row->short_lived), viz_stack(stack));
        all = row->total;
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
    EACH_ROW (row, sql_types(context->record))
        VIZ_ROW(table, viz_text(row->type), viz_count(row->alive), viz_bytes(row->bytes),
                gpu_cell(row->gpu_bytes), viz_count(row->held), viz_count(row->made));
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
    EACH_ROW (row, sql_objects(context->record, MOST_OBJECTS)) {
        const struct viz_stack *stack = context_stack(context, row->created_stack);
        VIZ_ROW(table, viz_text(row->type), viz_text(row->key), pid_cell(context, row->process),
                viz_text(row->state), viz_bytes(row->bytes), gpu_cell(row->gpu_bytes),
                viz_count(row->reference_count), viz_count(row->created_frame),
                viz_frame(site_of(stack)), viz_stack(stack));
    }
    EACH_ROW (row, sql_object_count(context->record))
        note_limit(parent, row->total, "objects");
}

static void show_keys(struct context *context, struct viz_node *parent)
{
    static const struct viz_column columns[] = {
        {NULL, "type"},  {NULL, "key"},     {NULL, "pid"},    {NULL, "bytes"}, {NULL, "on the GPU"},
        {NULL, "loads"}, {NULL, "reloads"}, {NULL, "reuses"}, {NULL, "alive"}, {0}};
    struct viz_node *table = viz_table(parent, NULL, "Every key that was loaded", columns);
    int64_t all = 0;
    EACH_ROW (row, sql_keys(context->record, MOST_OBJECTS)) {
        VIZ_ROW(table, viz_text(row->type), viz_text(row->key), pid_cell(context, row->process),
                viz_bytes(row->bytes), gpu_cell(row->gpu_bytes), viz_count(row->loads),
                viz_count(row->reloads), viz_count(row->reuses), viz_count(row->live_copies));
        all = row->total;
    }
    note_limit(parent, all, "keys");
}

void object_tables_show(struct context *context, struct viz_node *parent)
{
    show_types(context, parent);
    show_objects(context, parent);
    show_keys(context, parent);
}
