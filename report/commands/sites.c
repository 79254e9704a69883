/* track sites: heap, mapped and pool memory by call stack or by tag. */
#include "analyses/block_holders.h"
#include "analyses/overview.h"
#include "cli/limit.h"
#include "commands/list.h"
#include "commands/sites.sql.h"
#include "core/site.h"

enum { DEFAULT_LIMIT = 20 };

#define FIGURE_COLUMNS                                                              \
    {"live_bytes", "live"}, {"live_count", "blocks"}, {"total_bytes", "allocated"}, \
        {"total_count", "allocations"},                                             \
    {                                                                               \
        "short_lived", "short-lived"                                                \
    }
#define FIGURE_CELLS(row)                                                                      \
    viz_bytes((row)->live_bytes), viz_count((row)->live_count), viz_bytes((row)->total_bytes), \
        viz_count((row)->total_count), viz_count((row)->short_lived)

static const char *const groups[] = {"stack", "tag", NULL};
static const char *const orders[] = {"live", "peak", "allocations", "short-lived", NULL};

struct totals {
    int64_t sites;
    bool only_heap, has_pools;
};

/* The spaces are never added up: a pool's blocks lie inside memory that another space counts. */
static struct totals show_totals(struct context *context, struct viz_node *document)
{
    static const struct viz_column columns[] = {{"space", "total"}, FIGURE_COLUMNS, {0}};
    struct viz_node *table = viz_table(document, "totals", NULL, columns);
    struct totals totals = {.only_heap = true};
    EACH_ROW (row, sql_spaces(context->record)) {
        VIZ_ROW(table, viz_text(space_words[row->space]), FIGURE_CELLS(row));
        totals.sites += row->total;
        totals.only_heap &= row->space == SPACE_HEAP;
        totals.has_pools |= row->space == SPACE_POOL;
    }
    if (totals.has_pools)
        viz_paragraph(
            document, VIZ_MUTED,
            "Pool blocks lie inside the memory that backs their pool; do not add the two.");
    return totals;
}

static void show_sites(struct context *context, const char *order, unsigned limit,
                       struct totals totals, struct viz_node *document)
{
    const struct viz_column columns[] = {
        FIGURE_COLUMNS,
        {"peak_bytes", "peak"},
        {"lost_bytes", "lost"},
        {"process", NULL},
        {"pid", context->processes->len > 1 ? "pid" : NULL},
        {"space", totals.only_heap ? NULL : "space"},
        {"pool", "pool"},
        {"tag", "tag"},
        {"kept", NULL},
        {"site", "site"},
        {"holder_kind", NULL},
        {"holder_name", NULL},
        {"holder_description", "held by"},
        {"stack", "stack"},
        {0},
    };
    struct viz_node *table = viz_table(document, "sites", NULL, columns);
    EACH_ROW (row, sql_sites(context->record, order, limit)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        uint32_t process = (uint32_t)row->process;
        struct heap_holder holder = heap_holder_at_end(context, row->id);
        VIZ_ROW(table, FIGURE_CELLS(row), viz_bytes(row->peak_bytes),
                row->lost_bytes == ABSENT ? viz_null() : viz_bytes(row->lost_bytes),
                viz_id(process), viz_id(context_process(context, process)->pid),
                viz_text(space_words[row->space]), viz_text(row->pool), viz_text(row->tag),
                viz_flag(row->kept), viz_frame(site_of(stack)), viz_text(holder.kind),
                viz_text(holder.name), viz_text(holder.words), viz_stack(stack));
    }
    limit_show_omitted(document, "sites", totals.sites, limit);
    if (totals.sites == 0)
        viz_paragraph(document, VIZ_PLAIN, "No allocation was recorded.");
}

static void show_tags(struct context *context, const char *order, unsigned limit,
                      struct viz_node *document)
{
    static const struct viz_column columns[] = {
        {"tag", NULL}, {NULL, "tag"}, {"space", "space"}, FIGURE_COLUMNS, {0}};
    struct viz_node *table = viz_table(document, "tags", NULL, columns);
    int64_t rows = 0;
    EACH_ROW (row, sql_tags(context->record, order, limit)) {
        VIZ_ROW(table, viz_text(row->tag), viz_text(row->tag ?: "(none)"),
                viz_text(space_words[row->space]), FIGURE_CELLS(row));
        rows = row->total;
    }
    limit_show_omitted(document, "tags", rows, limit);
}

static struct viz_node *sites(struct invocation *invocation, GError **error)
{
    enum { BY_STACK, BY_TAG };
    unsigned order = 0, group = BY_STACK, limit;
    if (!invocation_choice(invocation, "sort", orders, &order, error) ||
        !invocation_choice(invocation, "by", groups, &group, error) ||
        !invocation_limit(invocation, DEFAULT_LIMIT, &limit, error))
        return NULL;
    if (group == BY_TAG && g_str_equal(orders[order], "peak")) {
        set_error(error, "--sort peak works only with --by stack");
        return NULL;
    }
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return NULL;

    struct viz_node *document = viz_document(NULL);
    overview_show_brief(context, viz_section(document, "run", NULL));
    struct totals totals = show_totals(context, document);
    if (group == BY_TAG)
        show_tags(context, orders[order], limit, document);
    else
        show_sites(context, orders[order], limit, totals, document);
    return document;
}

const struct command command_sites = {
    .name = "sites",
    .operands = "RUN.db",
    .summary = "Show heap and pool use by call stack",
    .description = "Live means at the end of each process. A block is short-lived if it was freed\n"
                   "before its thread allocated again.",
    .example = "track sites run.db --sort allocations --limit 10\n"
               "track sites run.db --by tag",
    .options =
        (const struct command_option[]){
            {.name = "sort",
             .argument = "ORDER",
             .help = "live (the default), peak, allocations or short-lived",
             .choices = orders},
            {.name = "by",
             .argument = "GROUP",
             .help = "stack (the default) or tag",
             .choices = groups},
            {.name = "limit", .argument = "N", .help = "Show N rows (default: 20); 0 lists all"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .read = sites,
};
