/* The lifecycle chart: a lane for each key, and the spans of time that it spent in each phase. */
#include "analyses/views/lifecycle.sql.h"
#include "analyses/views/parts.h"
#include "analyses/views/phase.h"
#include "core/numbers.h"
#include "core/site.h"

#include <string.h>

enum { MOST_LANES = 2000, MOST_STAYS = 12000, MOST_SPANS = 40000, MARK_SLICES = 600 };

struct lane {
    unsigned number;
    int64_t end_ns;   /* of its process */
    int64_t until_ns; /* where its stays so far end; 0 before the first */
    bool is_cut;      /* the record lacks its later stays */
};

struct lifecycle {
    struct viz_node *node, *lanes, *spans;
    GHashTable *by_asset;
    uint32_t process; /* of every lane, or 0 */
    int64_t keys, cut_lanes, plain_stays;
};

/* Where one stay has got to. */
struct pen {
    struct viz_node *spans;
    unsigned lane;
    int64_t time_ns;
    enum phase phase;
    bool starts_reload, was_idle;
};

static void draw_to(struct pen *pen, int64_t time_ns, enum phase next)
{
    if (time_ns > pen->time_ns) {
        VIZ_ROW(pen->spans, viz_id(pen->lane), viz_duration(pen->time_ns), viz_duration(time_ns),
                viz_id(pen->phase), viz_flag(pen->starts_reload));
        pen->time_ns = time_ns;
        pen->starts_reload = false;
    }
    pen->phase = next;
    pen->was_idle |= next == PHASE_IDLE;
}

/* `changes` is a JSON array of [state, ns, frame], each without its trailing zeros. */
static void draw_changes(struct pen *pen, const char *changes)
{
    bool is_first = true;
    changes += *changes == '['; /* or an empty list would be read as one change */
    for (int64_t change[CHANGE_FIELDS]; numbers_next_row(&changes, change, CHANGE_FIELDS);
         is_first = false) {
        enum phase phase = phase_of(change[CHANGE_STATE], pen->was_idle);
        /* It was taken for ready only until it said that it was loading. */
        if (is_first && phase == PHASE_LOADING)
            pen->phase = phase;
        if (phase != pen->phase)
            draw_to(pen, change[CHANGE_NS], phase);
    }
}

static void draw_stay(struct lifecycle *chart, struct lane *lane, const struct stays_row *row)
{
    struct pen pen = {chart->spans, lane->number, row->loaded_ns, PHASE_LOADED,
                      .starts_reload = lane->until_ns && lane->until_ns <= row->loaded_ns};
    if (pen.starts_reload)
        draw_to(&(struct pen){chart->spans, lane->number, lane->until_ns, .phase = PHASE_RELEASED},
                pen.time_ns, PHASE_RELEASED);

    int64_t end_ns = row->unloaded_ns == ABSENT ? lane->end_ns : row->unloaded_ns;
    if (chart->spans->table.cells->len / chart->spans->table.columns->len < MOST_SPANS)
        draw_changes(&pen, row->changes ?: "");
    else
        chart->plain_stays++;
    enum phase last = phase_of(row->state, row->reuses > 0);
    if (last != pen.phase)
        draw_to(&pen, row->state_ns, last);
    if (!pen.was_idle && last == PHASE_LOADED && row->released_ns != ABSENT)
        draw_to(&pen, MIN(row->released_ns, end_ns), PHASE_IDLE);
    draw_to(&pen, MAX(end_ns, pen.time_ns + 1), PHASE_RELEASED);
    lane->until_ns = MAX(lane->until_ns, end_ns);
}

/* Gives the chosen assets as a JSON array. */
static char *choose_lanes(struct context *context, struct lifecycle *chart)
{
    GString *ids = g_string_new("[0");
    int64_t stays = 0;
    const struct assets_row *row = sql_assets(context->record, context->duration_ns);
    for (; row; row = NEXT_ROW(row), chart->keys++) {
        stays += row->residencies;
        if (chart->keys >= MOST_LANES || stays > MOST_STAYS)
            continue;
        struct lane lane = {(unsigned)chart->keys, row->end_ns,
                            .is_cut = row->residencies < row->loads};
        uint32_t process = (uint32_t)row->process;
        chart->process = chart->keys == 0 || chart->process == process ? process : 0;
        chart->cut_lanes += lane.is_cut;
        g_hash_table_insert(chart->by_asset, GSIZE_TO_POINTER(row->id),
                            g_memdup2(&lane, sizeof lane));
        g_string_append_printf(ids, ",%" G_GINT64_FORMAT, row->id);
        g_autoptr(GString) type = g_string_new(row->type);
        if (context->processes->len > 1)
            g_string_append_printf(type, " (pid %" G_GINT64_FORMAT ")",
                                   context_process(context, process)->pid);
        VIZ_ROW(chart->lanes, viz_text(row->key ?: ""), viz_text(type->str), viz_bytes(row->bytes),
                viz_count(row->loads), viz_count(row->reloads),
                viz_frame(site_of(context_stack(context, row->reload_stack))));
    }
    return g_string_free(g_string_append_c(ids, ']'), FALSE);
}

static void draw_tail(G_GNUC_UNUSED void *asset, void *value, void *spans)
{
    const struct lane *lane = value;
    if (!lane->is_cut && lane->until_ns)
        draw_to(&(struct pen){spans, lane->number, lane->until_ns, .phase = PHASE_RELEASED},
                lane->end_ns, PHASE_RELEASED);
}

static void show_marks(struct context *context, struct viz_node *node)
{
    static const struct viz_column columns[] = {{"time", NULL}, {"name", NULL}, {0}};
    struct viz_node *table = viz_table(node, "marks", NULL, columns);
    EACH_ROW (row, sql_marks(context->record, MAX(context->duration_ns, 0) / MARK_SLICES + 1))
        VIZ_ROW(table, viz_duration(row->time_ns), viz_text(row->name));
}

static void show_limits(const struct lifecycle *chart)
{
    unsigned lanes = g_hash_table_size(chart->by_asset);
    if (lanes < chart->keys)
        viz_paragraph(chart->node, VIZ_MUTED,
                      "%s of %s are shown: those with the most reloads, then the largest.",
                      VIZ_WORDS(viz_count(lanes)), VIZ_COUNTED(chart->keys, "keys"));
    if (chart->cut_lanes)
        viz_paragraph(chart->node, VIZ_MUTED,
                      "The record has only the first loads of %s, whose lanes end early.",
                      VIZ_COUNTED(chart->cut_lanes, "keys"));
    if (chart->plain_stays)
        viz_paragraph(chart->node, VIZ_MUTED, "The states within the last %s were merged.",
                      VIZ_COUNTED(chart->plain_stays, "loads"));
}

void lifecycle_show(struct context *context, struct viz_node *parent)
{
    static const struct viz_column lane_columns[] = {{"key", NULL},
                                                     {"type", NULL},
                                                     {"bytes", NULL},
                                                     {"loads", NULL},
                                                     {"reloads", NULL},
                                                     {"site", NULL},
                                                     {0}};
    static const struct viz_column span_columns[] = {
        {"lane", NULL},  {"from", NULL},          {"to", NULL},
        {"state", NULL}, {"starts_reload", NULL}, {0}};
    struct viz_node *node = viz_section(parent, NULL, NULL);
    node->role = VIZ_LIFECYCLE;
    g_autoptr(GHashTable) by_asset = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct lifecycle chart = {.node = node, .by_asset = by_asset};
    chart.lanes = viz_table(node, "lanes", NULL, lane_columns);
    chart.spans = viz_table(node, "spans", NULL, span_columns);
    g_autofree char *ids = choose_lanes(context, &chart);
    if (chart.keys == 0)
        return;
    EACH_ROW (row, sql_stays(context->record, ids)) {
        struct lane *lane = g_hash_table_lookup(by_asset, GSIZE_TO_POINTER(row->asset));
        if (lane)
            draw_stay(&chart, lane, row);
    }
    g_hash_table_foreach(by_asset, draw_tail, chart.spans);
    show_marks(context, node);
    timeline_show_frames(context, chart.process, node);
    show_limits(&chart);
}
