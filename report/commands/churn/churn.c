/* track churn: reloads, takes, the time that loads spend in each state, and missed prefetches. */
#include "analyses/prices/price.h"
#include "analyses/views/views.h"
#include "commands/churn/churn.sql.h"
#include "commands/churn/waits.h"
#include "commands/list.h"
#include "core/site.h"
#include "finders/churn/reloads.h"

static const char *verdict_on(const struct history *history, const struct reloading *found)
{
    if (found->is_churn)
        return "churn";
    if (!history->frames->count)
        return "not-judged";
    if (asset_has_instances(history, found->asset))
        return "instances";
    return found->needless ? "seldom" : found->quick ? "once-a-visit" : "long-gaps";
}

static void show_reloads(const struct waste_page *page, const struct history *history,
                         struct viz_node *section)
{
    static const struct viz_column columns[] = {{"loads", "loads"},
                                                {"quick_reloads", "soon again"},
                                                {"bytes", "size"},
                                                {"verdict", "verdict"},
                                                {"type", "type"},
                                                {"key", "asset"},
                                                {0}};
    g_autoptr(GArray) all = reloads_judge(history);
    struct viz_node *table = viz_table(section, "reloaded", "Loaded more than once", columns);
    for (unsigned i = 0; i < MIN(all->len, page->limit); i++) {
        const struct reloading *found = &g_array_index(all, struct reloading, i);
        const struct asset *asset = found->asset;
        VIZ_ROW(table, viz_count(asset->loads), viz_count(found->quick), viz_bytes(asset->bytes),
                viz_text(verdict_on(history, found)), viz_text(asset->type), viz_text(asset->key));
    }
    limit_show_omitted(section, "reloaded", all->len, page->limit);
    if (all->len && !history->frames->count)
        viz_paragraph(section, VIZ_CAUTION,
                      "Gaps are measured in frames: call track_frame() to have reloads judged.");
}

static void show_takes(const struct waste_page *page, uint32_t process, struct viz_node *section)
{
    static const struct viz_column columns[] = {{"takes", "takes"},
                                                {"frame", "in frame"},
                                                {"busy_frames", "busy frames"},
                                                {"type", "type"},
                                                {"key", "asset"},
                                                {"site", "taken at"},
                                                {"stack", NULL},
                                                {0}};
    struct viz_node *table =
        viz_table(section, "busiest_takes", "Most takes in one frame", columns);
    int64_t rows = 0;
    EACH_ROW (row, sql_busiest_takes(page->context->record, process, page->limit)) {
        const struct viz_stack *stack = context_stack(page->context, row->stack);
        VIZ_ROW(table, viz_count(row->most), viz_id(row->most_frame), viz_count(row->busy_frames),
                viz_text(row->type), viz_text(row->key), viz_frame(site_of(stack)),
                viz_stack(stack));
        rows = row->total;
    }
    limit_show_omitted(section, "busiest_takes", rows, page->limit);
}

static void show_references(const struct waste_page *page, uint32_t process,
                            struct viz_node *section)
{
    static const struct viz_column columns[] = {
        {"references", "at once"}, {"type", "type"}, {"key", "asset"}, {"site", "created at"}, {0}};
    struct context *context = page->context;
    struct viz_node *table =
        viz_table(section, "most_referenced", "Outlandish reference counts", columns);
    int64_t rows = 0;
    EACH_ROW (row, sql_most_referenced(context->record, process,
                                       context_threshold(context, THRESHOLD_STORM_MAX_REFERENCES),
                                       page->limit)) {
        VIZ_ROW(table, viz_count(row->most_references), viz_text(row->type), viz_text(row->key),
                viz_frame(site_of(context_stack(context, row->stack))));
        rows = row->total;
    }
    limit_show_omitted(section, "most_referenced", rows, page->limit);
}

static struct viz_node *churn(struct invocation *invocation, GError **error)
{
    struct waste_page page;
    if (!waste_page_open(&page, invocation, error))
        return NULL;
    struct viz_node *list = viz_list(page.document, "processes", NULL);
    bool any_assets = false;
    EACH_POINTER (const struct history, history, page.histories) {
        struct viz_node *section = waste_page_process(&page, list, history);
        any_assets |= history->assets->len > 0;
        show_reloads(&page, history, section);
        show_takes(&page, history->process, section);
        show_references(&page, history->process, section);
        waits_show_states(history, section);
        waits_show_misses(&page, history, section);
    }
    views_show_lifecycle(page.context, invocation->format, page.document);
    if (!any_assets)
        viz_paragraph(
            page.document, VIZ_CAUTION,
            "No asset was recorded. Give objects a key in track_create(), or use a handle "
            "table.");
    price_show(page.context, page.histories, page.limit, page.document);
    g_ptr_array_unref(page.histories);
    return page.document;
}

const struct command command_churn = {
    .name = "churn",
    .operands = "RUN.db",
    .summary = "Show reloads, duplicates, acquire storms and the health of loads",
    .example = "track churn run.db\n"
               "track churn run.db --manifest assets.json --platform switch",
    .options = waste_options,
    .min_operands = 1,
    .max_operands = 1,
    .read = churn,
};
