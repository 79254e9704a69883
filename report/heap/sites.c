/* track sites: heap, mapped and pool memory by call stack or by tag. */
#include "cli/commands.h"
#include "cli/limit.h"
#include "core/site.h"
#include "heap/holders.h"
#include "heap/sites.sql.h"
#include "run/overview.h"

enum { DEFAULT_LIMIT = 20 };

/* Every query starts with the same five figures. */
enum { LIVE_COUNT, LIVE_BYTES, TOTAL_COUNT, TOTAL_BYTES, SHORT_LIVED, FIGURES };

#define FIGURE_COLUMNS                                                              \
    {"live_bytes", "live"}, {"live_count", "blocks"}, {"total_bytes", "allocated"}, \
        {"total_count", "allocations"},                                             \
    {                                                                               \
        "short_lived", "short-lived"                                                \
    }
#define FIGURE_CELLS(row)                                                               \
    viz_bytes(query_int(row, LIVE_BYTES)), viz_count(query_int(row, LIVE_COUNT)),       \
        viz_bytes(query_int(row, TOTAL_BYTES)), viz_count(query_int(row, TOTAL_COUNT)), \
        viz_count(query_int(row, SHORT_LIVED))

static const char *const groups[] = {"stack", "tag", NULL};
static const char *const orders[] = {"live", "peak", "allocations", "short-lived", NULL};

struct totals {
    int64_t sites;
    bool only_heap, has_pools;
};

/* The spaces are never added up: a pool's blocks lie inside memory that another space counts. */
static struct totals show_totals(struct context *context, struct viz_node *document)
{
    enum { SPACE = FIGURES, SITES };
    static const struct viz_column columns[] = {{"space", "total"}, FIGURE_COLUMNS, {0}};
    struct viz_node *table = viz_table(document, "totals", NULL, columns);
    struct totals totals = {.only_heap = true};
    for (struct query *row = record_query(context->record, SQL_spaces, ""); query_next(row);) {
        VIZ_ROW(table, viz_text(query_text(row, SPACE)), FIGURE_CELLS(row));
        totals.sites += query_int(row, SITES);
        totals.only_heap &= g_strcmp0(query_text(row, SPACE), "heap") == 0;
        totals.has_pools |= g_strcmp0(query_text(row, SPACE), "pool") == 0;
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
    enum { PEAK_BYTES = FIGURES, SPACE, POOL, TAG, KEPT, PROCESS, STACK, ID, LOST_BYTES };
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
    struct query *row = record_query(context->record, SQL_sites, "su", order, limit);
    while (query_next(row)) {
        const struct viz_stack *stack = context_stack(context, query_int(row, STACK));
        uint32_t process = (uint32_t)query_int(row, PROCESS);
        struct heap_holder holder = heap_holder_at_end(context, query_int(row, ID));
        VIZ_ROW(table, FIGURE_CELLS(row), viz_bytes(query_int(row, PEAK_BYTES)),
                query_is_null(row, LOST_BYTES) ? viz_null() : viz_bytes(query_int(row, LOST_BYTES)),
                viz_id(process), viz_id(context_process(context, process)->pid),
                viz_text(query_text(row, SPACE)), viz_text(query_text(row, POOL)),
                viz_text(query_text(row, TAG)), viz_flag(query_int(row, KEPT)),
                viz_frame(site_of(stack)), viz_text(holder.kind), viz_text(holder.name),
                viz_text(holder.words), viz_stack(stack));
    }
    limit_show_omitted(document, "sites", totals.sites, limit);
    if (totals.sites == 0)
        viz_paragraph(document, VIZ_PLAIN, "No allocation was recorded.");
}

static void show_tags(struct context *context, const char *order, unsigned limit,
                      struct viz_node *document)
{
    enum { SPACE = FIGURES, TAG, ROWS };
    static const struct viz_column columns[] = {
        {"tag", NULL}, {NULL, "tag"}, {"space", "space"}, FIGURE_COLUMNS, {0}};
    struct viz_node *table = viz_table(document, "tags", NULL, columns);
    int64_t rows = 0;
    struct query *row = record_query(context->record, SQL_tags, "su", order, limit);
    while (query_next(row)) {
        VIZ_ROW(table, viz_text(query_text(row, TAG)), viz_text(query_text(row, TAG) ?: "(none)"),
                viz_text(query_text(row, SPACE)), FIGURE_CELLS(row));
        rows = query_int(row, ROWS);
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
