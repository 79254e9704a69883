/* What made up the peaks of the heap and of the assets, and how full each pool got. */
#include "commands/frames/peak.h"

#include "commands/frames/peak.sql.h"
#include "core/site.h"

#include <math.h>

static struct viz_value frame_or_null(const struct history *history, int64_t frame)
{
    return history->frames->count ? viz_id(frame) : viz_null();
}

void peak_show_heap(struct context *context, uint32_t process, const struct history *history,
                    unsigned limit, struct viz_node *section)
{
    static const struct viz_column columns[] = {{"bytes", "size"},
                                                {"share", "share"},
                                                {"tag", "tag"},
                                                {"site", "allocated at"},
                                                {NULL, "called from"},
                                                {"stack", NULL},
                                                {0}};
    const struct heap_row *totals = sql_heap(context->record, process);
    if (!totals || totals->peak_heap_bytes <= 0) {
        viz_field(section, "heap_peak", NULL, viz_null());
        return;
    }
    int64_t peak = totals->peak_heap_bytes, sites = 0;
    struct viz_node *heap = viz_section(section, "heap_peak", "Peak of the heap");
    viz_field(heap, "bytes", "size", viz_bytes(peak));
    if (history)
        viz_field(heap, "frame", "frame", frame_or_null(history, totals->peak_frame));
    struct viz_node *table = viz_table(heap, "sites", NULL, columns);
    EACH_ROW (row, sql_heap_sites(context->record, process, limit)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        const struct viz_frame *lines[2] = {0};
        site_lines(stack, false, lines, G_N_ELEMENTS(lines));
        VIZ_ROW(table, viz_bytes(row->bytes_at_peak),
                viz_share((double)row->bytes_at_peak / (double)peak), viz_text(row->tag),
                viz_frame(lines[0]), viz_frame(lines[1]), viz_stack(stack));
        sites = row->total;
    }
    if (history)
        limit_show_omitted(heap, "sites", sites, limit);
}

static int largest_first(const void *a, const void *b)
{
    return ORDER(((const struct share *)b)->bytes, ((const struct share *)a)->bytes);
}

static void show_parts(const struct waste_page *page, GArray *parts, int64_t peak,
                       struct viz_node *section, const char *key)
{
    static const struct viz_column columns[] = {{"bytes", "size"},
                                                {"share", "share"},
                                                {"count", "objects"},
                                                {"type", "type"},
                                                {"key", "asset"},
                                                {"site", "loaded at"},
                                                {0}};
    g_array_sort(parts, largest_first);
    struct viz_node *table = viz_table(section, key, NULL, columns);
    for (unsigned i = 0; i < MIN(parts->len, page->limit); i++) {
        const struct share *part = &g_array_index(parts, struct share, i);
        VIZ_ROW(table, viz_bytes(part->bytes), viz_share((double)part->bytes / (double)peak),
                viz_count(part->count), viz_text(part->type), viz_text(part->key),
                viz_frame(part->stack ? site_of(part->stack) : NULL));
    }
    limit_show_omitted(section, key, parts->len, page->limit);
}

static struct share part_at_peak(const struct history *history, const struct asset *asset)
{
    struct share part = {.type = asset->type, .key = asset->key};
    for (const struct stay *stay = asset->first; stay; stay = stay->next) {
        if (!stay_is_in_peak(history, stay))
            continue;
        part.stack = context_stack(history->context, stay->load_stack);
        part.count++;
        part.bytes += stay->bytes;
    }
    return part;
}

void peak_show_objects(const struct waste_page *page, const struct history *history,
                       struct viz_node *section)
{
    const struct objects_row *row = sql_objects(page->context->record, history->process);
    if (!row) {
        viz_field(section, "object_peak", NULL, viz_null());
        return;
    }
    section = viz_section(section, "object_peak", "Peak of the objects");
    viz_field(section, "bytes", "size", viz_bytes(row->peak_bytes));
    viz_field(section, "frame", "frame", frame_or_null(history, row->number));
    int64_t peak = history_peak_bytes(history);
    viz_field(section, "asset_bytes", peak ? "peak of those with a key" : NULL, viz_bytes(peak));
    viz_field(section, "asset_frame", "in frame",
              peak ? frame_or_null(history, history_peak_frame(history)) : viz_null());

    g_autoptr(GArray) assets = g_array_new(FALSE, FALSE, sizeof(struct share));
    g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(struct share));
    EACH (const struct asset, asset, history->assets) {
        struct share part = part_at_peak(history, asset), *sum = NULL;
        if (!part.count || !peak)
            continue;
        g_array_append_val(assets, part);
        EACH (struct share, type, types)
            sum = type->type == part.type ? type : sum;
        if (!sum) {
            g_array_append_vals(types, &(struct share){.type = part.type}, 1);
            sum = &g_array_index(types, struct share, types->len - 1);
        }
        sum->count += part.count;
        sum->bytes += part.bytes;
    }
    show_parts(page, types, peak, section, "types");
    show_parts(page, assets, peak, section, "assets");
}

void peak_show_pools(const struct waste_page *page, const struct history *history,
                     struct viz_node *section)
{
    static const struct viz_column columns[] = {{"pool", NULL},
                                                {NULL, "pool"},
                                                {"instances", NULL},
                                                {"peak_count", "most blocks"},
                                                {"peak_bytes", "most bytes"},
                                                {"peak_frame", "in frame"},
                                                {"rises", "rises"},
                                                {"growing", "still growing"},
                                                {"suggested_count", "suggested blocks"},
                                                {"suggested_bytes", "bytes"},
                                                {"live_count", NULL},
                                                {"total_count", NULL},
                                                {"resets", NULL},
                                                {0}};
    const struct context *context = page->context;
    double room = 1 + context_threshold(context, THRESHOLD_POOL_HEADROOM);
    double late = (double)history->frames->count *
                  (1 - context_threshold(context, THRESHOLD_POOL_LATE_SHARE));
    struct viz_node *table = viz_table(section, "pools", "Pools", columns);
    unsigned rows = 0;
    bool any_growing = false;
    EACH_ROW (row, sql_pools(context->record, history->process)) {
        if (++rows > page->limit)
            continue;
        bool is_growing = late > 0 && (double)row->peak_frame >= late && row->rises > 1;
        any_growing |= is_growing;
        VIZ_ROW(table, viz_text(row->name), viz_text(row->name ?: "(unnamed)"),
                viz_count(row->instances), viz_count(row->peak_count), viz_bytes(row->peak_bytes),
                frame_or_null(history, row->peak_frame), viz_count(row->rises),
                viz_flag(is_growing), viz_count(llround(ceil((double)row->peak_count * room))),
                viz_bytes(llround(ceil((double)row->peak_bytes * room))),
                viz_count(row->live_count), viz_count(row->total_count), viz_count(row->resets));
    }
    limit_show_omitted(section, "pools", rows, page->limit);
    if (any_growing)
        viz_paragraph(section, VIZ_CAUTION,
                      "A pool that was still growing may need more: record a longer run.");
}
