/* track sites: heap, mapped and pool memory by call stack or by tag. */
#include "cli/commands.h"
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

static void show_sites(struct context *context, struct query *row, struct totals totals,
                       struct viz_node *document)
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
        {"held_by", "held by"},
        {"stack", "stack"},
        {0},
    };
    struct viz_node *table = viz_table(document, "sites", NULL, columns);
    int64_t shown = 0;
    for (; query_next(row); shown++) {
        const struct viz_stack *stack = context_stack(context, query_int(row, STACK));
        uint32_t process = (uint32_t)query_int(row, PROCESS);
        VIZ_ROW(table, FIGURE_CELLS(row), viz_bytes(query_int(row, PEAK_BYTES)),
                query_is_null(row, LOST_BYTES) ? viz_null() : viz_bytes(query_int(row, LOST_BYTES)),
                viz_id(process), viz_id(context_process(context, process)->pid),
                viz_text(query_text(row, SPACE)), viz_text(query_text(row, POOL)),
                viz_text(query_text(row, TAG)), viz_flag(query_int(row, KEPT)),
                viz_frame(site_of(stack)),
                viz_text(heap_holder_words(context, query_int(row, ID), HELD_AT_END)),
                viz_stack(stack));
    }
    viz_field(document, "omitted", NULL, viz_count(totals.sites - shown));
    if (shown < totals.sites)
        viz_paragraph(document, VIZ_MUTED, "%s; --limit 0 lists all.",
                      VIZ_COUNTED(totals.sites - shown, "more sites"));
    if (totals.sites == 0)
        viz_paragraph(document, VIZ_PLAIN, "No allocation was recorded.");
}

static void show_tags(struct query *row, struct viz_node *document)
{
    enum { SPACE = FIGURES, TAG };
    static const struct viz_column columns[] = {
        {"tag", NULL}, {NULL, "tag"}, {"space", "space"}, FIGURE_COLUMNS, {0}};
    struct viz_node *table = viz_table(document, "tags", NULL, columns);
    while (query_next(row))
        VIZ_ROW(table, viz_text(query_text(row, TAG)), viz_text(query_text(row, TAG) ?: "(none)"),
                viz_text(query_text(row, SPACE)), FIGURE_CELLS(row));
}

static struct viz_node *sites(struct invocation *invocation, GError **error)
{
    enum { BY_STACK, BY_TAG };
    unsigned order = 0, group = BY_STACK;
    if (!invocation_choice(invocation, "sort", orders, &order, error) ||
        !invocation_choice(invocation, "by", groups, &group, error))
        return NULL;
    double limit = group == BY_STACK ? DEFAULT_LIMIT : 0;
    if (!invocation_quantity(invocation, "limit", UNIT_COUNT, &limit, error))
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
    struct query *rows = record_query(context->record, group == BY_TAG ? SQL_tags : SQL_sites, "si",
                                      orders[order], limit > 0 ? (int64_t)limit : (int64_t)-1);
    if (group == BY_TAG)
        show_tags(rows, document);
    else
        show_sites(context, rows, totals, document);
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
            {.name = "limit",
             .argument = "N",
             .help = "Show N rows (default: 20 stacks); 0 lists all"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .read = sites,
};
