/* track churn: reloads, takes, the time that loads spend in each state, and missed prefetches. */
#include "churn/churn.sql.h"
#include "churn/finders.h"
#include "churn/reloads.h"
#include "cli/commands.h"
#include "core/site.h"
#include "manifest/price.h"
#include "views/views.h"
#include "waste/page.h"

static const char *verdict_on(const struct history *history, const struct reloading *found)
{
    if (found->is_churn)
        return "churn";
    if (!history->frames->count)
        return "not judged";
    if (asset_has_instances(history, found->asset))
        return "instances";
    return found->needless ? "seldom" : found->quick ? "once a visit" : "long gaps";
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
    waste_page_omitted(page, section, all->len);
    if (all->len && !history->frames->count)
        viz_paragraph(section, VIZ_CAUTION,
                      "Gaps are measured in frames: call track_frame() to have reloads judged.");
}

static void show_takes(const struct waste_page *page, uint32_t process, struct viz_node *section)
{
    enum { MOST, FRAME, BUSY_FRAMES, TYPE, KEY, STACK, ROWS };
    static const struct viz_column columns[] = {{"most", "takes"},
                                                {"frame", "in frame"},
                                                {"busy_frames", "busy frames"},
                                                {"type", "type"},
                                                {"key", "asset"},
                                                {"site", "taken at"},
                                                {"stack", NULL},
                                                {0}};
    struct viz_node *table =
        viz_table(section, "busiest_takes", "Most takes in one frame", columns);
    struct query *row =
        record_query(page->context->record, SQL_busiest_takes, "uu", process, page->limit);
    int64_t rows = 0;
    while (query_next(row)) {
        const struct viz_stack *stack = context_stack(page->context, query_int(row, STACK));
        VIZ_ROW(table, viz_count(query_int(row, MOST)), viz_id(query_int(row, FRAME)),
                viz_count(query_int(row, BUSY_FRAMES)), viz_text(query_text(row, TYPE)),
                viz_text(query_text(row, KEY)), viz_frame(site_of(stack)), viz_stack(stack));
        rows = query_int(row, ROWS);
    }
    waste_page_omitted(page, section, (unsigned)rows);
}

static void show_references(const struct waste_page *page, uint32_t process,
                            struct viz_node *section)
{
    enum { MOST, TYPE, KEY, STACK, ROWS };
    static const struct viz_column columns[] = {
        {"references", "at once"}, {"type", "type"}, {"key", "asset"}, {"site", "created at"}, {0}};
    struct context *context = page->context;
    struct viz_node *table =
        viz_table(section, "most_referenced", "Outlandish reference counts", columns);
    struct query *row =
        record_query(context->record, SQL_most_referenced, "udu", process,
                     context_threshold(context, THRESHOLD_STORM_MAX_REFERENCES), page->limit);
    int64_t rows = 0;
    while (query_next(row)) {
        VIZ_ROW(table, viz_count(query_int(row, MOST)), viz_text(query_text(row, TYPE)),
                viz_text(query_text(row, KEY)),
                viz_frame(site_of(context_stack(context, query_int(row, STACK)))));
        rows = query_int(row, ROWS);
    }
    waste_page_omitted(page, section, (unsigned)rows);
}

struct time_in_state {
    int64_t loads, total, longest;
    const char *slowest;
};

static void show_states_of(const char *type, const struct time_in_state *times,
                           struct viz_node *table)
{
    static const char *const names[STATE_LIMIT] = {"unloaded", "queued", "reading", "processing",
                                                   "ready",    "failed", "idle"};
    for (enum load_state state = 0; state < STATE_LIMIT; state++)
        if (times[state].loads)
            VIZ_ROW(table, viz_text(type), viz_text(names[state]), viz_count(times[state].loads),
                    viz_duration(times[state].total),
                    viz_duration(times[state].total / times[state].loads),
                    viz_duration(times[state].longest), viz_text(times[state].slowest));
}

static void show_states(const struct history *history, struct viz_node *section)
{
    static const struct viz_column columns[] = {
        {"type", "type"},    {"state", "state"},        {"loads", "loads"}, {"total_ns", "total"},
        {"mean_ns", "mean"}, {"longest_ns", "longest"}, {"key", "by"},      {0}};
    g_autoptr(GHashTable) by_type = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    EACH (const struct stay, stay, history->stays) {
        void *type = (void *)stay->asset->type;
        struct time_in_state *times = g_hash_table_lookup(by_type, type);
        if (!times) {
            g_hash_table_insert(by_type, type, times = g_new0(struct time_in_state, STATE_LIMIT));
            g_ptr_array_add(types, type);
        }
        for (enum load_state state = 0; state < STATE_LIMIT; state++) {
            int64_t ns =
                state == STATE_READY && stay->ready_ns == NEVER ? 0 : stay->ns_in_state[state];
            times[state].loads += ns > 0;
            times[state].total += ns;
            times[state].slowest =
                ns > times[state].longest ? stay->asset->key : times[state].slowest;
            times[state].longest = MAX(times[state].longest, ns);
        }
    }
    struct viz_node *table = viz_table(section, "states", "Time in each state", columns);
    for (unsigned i = 0; i < types->len; i++)
        show_states_of(types->pdata[i], g_hash_table_lookup(by_type, types->pdata[i]), table);
}

struct miss {
    const struct stay *first;
    int64_t loads, waited_ns;
};

static int longest_wait_first(const void *left, const void *right)
{
    const struct miss *a = left, *b = right;
    return ORDER(b->waited_ns, a->waited_ns)
               ?: ORDER(b->first->bytes * b->loads, a->first->bytes * a->loads);
}

static bool was_missed(const struct history *history, const struct stay *stay)
{
    if (stay->is_ahead)
        return stay->first_use_ns < stay->ready_ns;
    return !stay->failure && frame_phase(history->frames, stay->loaded.frame) == PHASE_PLAY &&
           !asset_has_instances(history, stay->asset);
}

static void show_misses(const struct waste_page *page, const struct history *history,
                        struct viz_node *section)
{
    static const struct viz_column columns[] = {{"loads", "loads"},       {"waited_ns", "waited"},
                                                {"bytes", "size"},        {"frame", "first in"},
                                                {"type", NULL},           {"key", "asset"},
                                                {"site", "requested at"}, {0}};
    g_autoptr(GArray) misses = g_array_new(FALSE, TRUE, sizeof(struct miss));
    g_array_set_size(misses, history->assets->len);
    EACH (struct stay, stay, history->stays) {
        if (!was_missed(history, stay))
            continue;
        struct miss *miss = &g_array_index(
            misses, struct miss, stay->asset - &g_array_index(history->assets, struct asset, 0));
        miss->first = miss->first ?: stay;
        miss->loads++;
        for (enum load_state state = STATE_QUEUED; state_is_loading(state); state++)
            miss->waited_ns += stay->ns_in_state[state];
    }
    for (unsigned i = misses->len; i-- > 0;)
        if (!g_array_index(misses, struct miss, i).loads)
            g_array_remove_index_fast(misses, i);
    g_array_sort(misses, longest_wait_first);
    struct viz_node *table = viz_table(section, "missed_prefetches",
                                       "Loaded during play, with no prefetch in time", columns);
    for (unsigned i = 0; i < MIN(misses->len, page->limit); i++) {
        const struct miss *miss = &g_array_index(misses, struct miss, i);
        const struct stay *stay = miss->first;
        VIZ_ROW(table, viz_count(miss->loads),
                miss->waited_ns ? viz_duration(miss->waited_ns) : viz_null(),
                viz_bytes(stay->bytes), viz_id(stay->loaded.frame), viz_text(stay->asset->type),
                viz_text(stay->asset->key),
                viz_frame(site_of(context_stack(history->context, stay->load_stack))));
    }
    waste_page_omitted(page, section, misses->len);
}

static struct viz_node *churn(struct invocation *invocation, GError **error)
{
    static const waste_finder finders[] = {find_reload_churn, find_storms, find_duplicates,
                                           find_load_trouble, NULL};
    struct waste_page page;
    if (!waste_page_open(&page, invocation, finders, error))
        return NULL;
    struct viz_node *list = viz_list(page.document, "processes", NULL);
    bool any_assets = false;
    for (unsigned i = 0; i < page.histories->len; i++) {
        const struct history *history = page.histories->pdata[i];
        struct viz_node *section = waste_page_process(&page, list, history);
        any_assets |= history->assets->len > 0;
        show_reloads(&page, history, section);
        show_takes(&page, history->process, section);
        show_references(&page, history->process, section);
        show_states(history, section);
        show_misses(&page, history, section);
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
