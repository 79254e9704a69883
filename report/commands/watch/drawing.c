/* Draws the panel. Whatever does not fit the terminal is cut off. */
#include "analyses/resident.h"
#include "cli/terminal.h"
#include "commands/watch/panel.h"

#include <curses.h>
#include <math.h>

enum { HEADER_ROWS = 8, FOOTER_ROWS = 1, FIGURE_WIDTH = 11, TREND_COLUMN = 54 };
enum { GREEN = 1, YELLOW, RED, CYAN };

void panel_prepare_colours(void)
{
    if (!terminal_wants_colour() || !has_colors() || start_color() != OK)
        return;
    short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
    init_pair(GREEN, COLOR_GREEN, background);
    init_pair(YELLOW, COLOR_YELLOW, background);
    init_pair(RED, COLOR_RED, background);
    init_pair(CYAN, COLOR_CYAN, background);
}

int panel_rows(void)
{
    return MAX(LINES - HEADER_ROWS - FOOTER_ROWS, 1);
}

struct pen {
    int row, column;
    attr_t style; /* of the whole row */
};

/* A `width` pads the text on its right, or if negative on its left; 0 takes what the text needs. */
G_GNUC_PRINTF(4, 5)
static void put(struct pen *pen, attr_t style, int width, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = viz_printable(text);
    g_autofree char *ascii = g_get_charset(NULL) ? NULL : g_str_to_ascii(printable, "C");
    int room = MIN(abs(width) ?: COLS, COLS - pen->column);
    if (room <= 0 || pen->row >= LINES)
        return;
    g_autofree char *fitted = viz_fit(ascii ?: printable, room);
    int used = (int)viz_width(fitted), padding = width ? room - used : 0;
    attrset(style | pen->style);
    mvprintw(pen->row, pen->column, "%*s%s%*s", width < 0 ? padding : 0, "", fitted,
             width > 0 ? padding : 0, "");
    pen->column += used + padding;
}

static attr_t phase_style(enum phase phase)
{
    static const attr_t styles[] = {[PHASE_LOADING] = COLOR_PAIR(GREEN) | A_DIM,
                                    [PHASE_LOADED] = COLOR_PAIR(GREEN),
                                    [PHASE_REUSED] = COLOR_PAIR(YELLOW),
                                    [PHASE_IDLE] = COLOR_PAIR(RED),
                                    [PHASE_RELEASED] = A_DIM,
                                    [PHASE_FAILED] = A_BOLD};
    return styles[phase];
}

static void put_growth(struct pen *pen, struct viz_value growth)
{
    put(pen, growth.integer > 0 ? A_BOLD : A_DIM, -FIGURE_WIDTH, "%s", growth_words(growth).text);
}

static void draw_title(const struct panel *panel)
{
    const struct sight *sight = panel->sight;
    struct pen pen = {0};
    attr_t colour = sight->progress == RECORD_ABANDONED ? COLOR_PAIR(RED) : COLOR_PAIR(CYAN);
    put(&pen, A_REVERSE | colour, 0, " %s ",
        panel->is_paused ? "paused" : sight_progress_name(sight));
    put(&pen, A_NORMAL, 0, " %s", VIZ_WORDS(viz_duration(sight->time_ns)));
    if (sight->frame)
        put(&pen, A_NORMAL, 0, ", frame %s", VIZ_WORDS(viz_count(sight->frame)));
    if (sight->cycles)
        put(&pen, A_NORMAL, 0, ", %s", VIZ_COUNTED(sight->cycles, "cycles"));
    if (sight->processes > 1)
        put(&pen, A_NORMAL, 0, ", %s", VIZ_COUNTED(sight->processes, "processes"));
    if (sight->is_sampled)
        put(&pen, COLOR_PAIR(YELLOW), 0, ", sampled");
    if (sight->gaps)
        put(&pen, COLOR_PAIR(YELLOW), 0, ", incomplete");
    put(&pen, A_BOLD, 0, "  %s", panel->trouble ?: sight->command ?: "");
}

/* The history, stretched over what is left of the row, from its lowest value to its highest. */
static void put_trend(struct pen *pen, const struct sight *sight, const struct watched *total)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {"_", ".", ",", "-", "=", "+", "*", "#"};
    const GArray *history = sight->history;
    int columns = COLS - pen->column - 1;
    if (columns <= 0 || history->len == 0)
        return;
    int64_t start = MAX(sight->time_ns - HISTORY_SECONDS * (int64_t)1000000000, 0);
    g_autofree int64_t *values = g_new0(int64_t, columns);
    int64_t low = INT64_MAX, high = 0, value = 0;
    for (unsigned column = 0, next = 0; column < (unsigned)columns; column++) {
        int64_t until = start + (sight->time_ns - start) * (column + 1) / columns;
        for (; next < history->len; next++) {
            const struct sample *sample = &g_array_index(history, struct sample, next);
            if (sample->time_ns > until && next > 0)
                break;
            value = total == &sight->heap      ? sample->heap_bytes
                    : total == &sight->objects ? sample->object_bytes
                                               : sample->resident_bytes;
        }
        values[column] = value;
        low = MIN(low, value);
        high = MAX(high, value);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (int column = 0; column < columns; column++) {
        long level = lround(7 * (double)(values[column] - low) / (double)MAX(high - low, 1));
        g_string_append(line, (g_get_charset(NULL) ? blocks : letters)[level]);
    }
    put(pen, COLOR_PAIR(CYAN), 0, "%s", line->str);
}

static void draw_total(const struct sight *sight, const struct watched *total, const char *name,
                       int row)
{
    struct pen pen = {.row = row};
    put(&pen, A_DIM, 9, "%s", name);
    put(&pen, A_BOLD, -9, "%s", VIZ_WORDS(viz_bytes(total->live.bytes)));
    if (total == &sight->resident)
        put(&pen, A_NORMAL, 15, " ");
    else
        put(&pen, A_NORMAL, 15, " in %s", VIZ_WORDS(viz_count(total->live.count)));
    put_growth(&pen, viz_bytes(total->recent.bytes));
    put(&pen, A_DIM, TREND_COLUMN - pen.column, " in %d s", GROWTH_SECONDS);
    put_trend(&pen, sight, total);
}

static void draw_resident(const struct sight *sight)
{
    g_autofree char *parts = resident_describe(sight->resident_parts);
    draw_total(sight, &sight->resident, "resident", 1);
    put(&(struct pen){.row = 2, .column = 2}, A_DIM, 0, "%s", parts);
}

static void draw_phases(const struct sight *sight)
{
    int64_t counts[PHASE_FAILED + 1] = {0};
    GHashTableIter items;
    g_hash_table_iter_init(&items, sight->items[LISTING_RESOURCES]);
    for (void *item; g_hash_table_iter_next(&items, NULL, &item);)
        counts[((const struct watched *)item)->phase]++;
    struct pen pen = {.row = 5};
    put(&pen, A_DIM, 11, "resources");
    for (enum phase phase = 0; phase <= PHASE_FAILED; phase++)
        if (counts[phase] || (phase != PHASE_LOADING && phase != PHASE_FAILED))
            put(&pen, phase_style(phase), 0, "%s %s   ", VIZ_WORDS(viz_count(counts[phase])),
                phase_name(phase));
}

static void draw_tabs(const struct panel *panel)
{
    static const char *const tabs[] = {"Sites", "Types", "Resources"};
    static const char *const orders[][ORDERS] = {{"growth", "last cycle", "size", "count", "name"},
                                                 {"reloads", "state", "size", "copies", "name"}};
    struct pen pen = {.row = HEADER_ROWS - 2};
    for (unsigned i = 0; i < LISTINGS; i++)
        put(&pen, i == panel->listing ? A_REVERSE | A_BOLD : A_NORMAL, 0, " %u %s ", i + 1,
            tabs[i]);
    put(&pen, A_DIM, 0, "  %s by %s", VIZ_COUNTED(panel->items->len, "rows"),
        orders[panel->listing == LISTING_RESOURCES][panel->order]);
    if (panel->filter->len || panel->is_typing)
        put(&pen, A_BOLD, 0, "  filter: %s%s", panel->filter->str, panel->is_typing ? "_" : "");
}

static void draw_column_heads(const struct panel *panel)
{
    struct pen pen = {.row = HEADER_ROWS - 1, .style = A_UNDERLINE};
    if (panel->listing == LISTING_RESOURCES) {
        put(&pen, A_NORMAL, COLS, " %-8s%11s%7s%9s  %-12s %s", "state", "size", "copies", "reloads",
            "type", "key");
        return;
    }
    put(&pen, A_NORMAL, 0, "%11s%11s%9d s%11s", "live", "count", GROWTH_SECONDS, "count");
    if (panel->sight->cycles > 1)
        put(&pen, A_NORMAL, -FIGURE_WIDTH, "last cycle");
    put(&pen, A_NORMAL, COLS, "  %s", panel->listing == LISTING_SITES ? "site" : "type");
}

static void draw_item(const struct panel *panel, const struct watched *item, struct pen pen)
{
    if (item->asset) {
        put(&pen, phase_style(item->phase), 9, " %s", phase_name(item->phase));
        put(&pen, A_NORMAL, -FIGURE_WIDTH, "%s", VIZ_WORDS(viz_bytes(item->live.bytes)));
        put(&pen, A_NORMAL, -7, "%s", VIZ_WORDS(viz_count(item->live.count)));
        put(&pen, item->reloads ? A_BOLD : A_DIM, -9, "%s", VIZ_WORDS(viz_count(item->reloads)));
        put(&pen, A_NORMAL, 14, "  %s", item->type);
        put(&pen, phase_style(item->phase), COLS, " %s", item->name);
        return;
    }
    put(&pen, A_NORMAL, -FIGURE_WIDTH, "%s", VIZ_WORDS(viz_bytes(item->live.bytes)));
    put(&pen, A_NORMAL, -FIGURE_WIDTH, "%s", VIZ_WORDS(viz_count(item->live.count)));
    put_growth(&pen, viz_bytes(item->recent.bytes));
    put_growth(&pen, viz_count(item->recent.count));
    if (panel->sight->cycles > 1)
        put_growth(&pen, item->last_cycle.bytes ? viz_bytes(item->last_cycle.bytes)
                                                : viz_count(item->last_cycle.count));
    put(&pen, A_NORMAL, COLS, "  %s", item->name);
}

static void draw_items(struct panel *panel)
{
    int count = (int)panel->items->len, rows = panel_rows();
    panel->selected = MAX(MIN(panel->selected, count - 1), 0);
    panel->top =
        CLAMP(MIN(panel->top, MAX(count - rows, 0)), panel->selected - rows + 1, panel->selected);
    for (int i = panel->top; i < MIN(count, panel->top + rows); i++)
        draw_item(panel, panel->items->pdata[i],
                  (struct pen){HEADER_ROWS + i - panel->top, 0,
                               i == panel->selected ? A_REVERSE : A_NORMAL});
}

static void draw_holders(struct panel *panel)
{
    int count = (int)panel->holders->len, rows = panel_rows() - 2;
    panel->first_holder = MAX(MIN(panel->first_holder, count - rows), 0);
    draw_item(panel, panel->items->pdata[panel->selected], (struct pen){.row = HEADER_ROWS});
    for (int i = 0; i < MIN(rows, count - panel->first_holder); i++)
        put(&(struct pen){.row = HEADER_ROWS + 2 + i, .column = 1}, A_NORMAL, 0, "%s",
            (char *)panel->holders->pdata[panel->first_holder + i]);
}

static const char *keys_to_offer(const struct panel *panel)
{
    if (panel->is_typing)
        return "Enter keep the filter  Esc clear it";
    if (panel->scan || panel->scan_news)
        return panel->scan ? "Taking a heap snapshot..." : panel->scan_news;
    if (panel->holders)
        return "Esc back  p pause  q quit";
    return panel->listing == LISTING_RESOURCES
               ? "Tab next list  Enter holders  / filter  s sort  m snapshot  p pause  q quit"
               : "Tab next list  / filter  s sort  m snapshot  p pause  q quit";
}

void panel_draw(struct panel *panel)
{
    const struct sight *sight = panel->sight;
    erase();
    draw_title(panel);
    if (sight->resident.live.bytes)
        draw_resident(sight);
    draw_total(sight, &sight->heap, "heap", 3);
    if (g_hash_table_size(sight->items[LISTING_TYPES]))
        draw_total(sight, &sight->objects, "objects", 4);
    if (g_hash_table_size(sight->items[LISTING_RESOURCES]))
        draw_phases(sight);
    draw_tabs(panel);
    draw_column_heads(panel);
    if (panel->holders)
        draw_holders(panel);
    else
        draw_items(panel);
    if (LINES > HEADER_ROWS + 1)
        put(&(struct pen){.row = LINES - 1}, A_DIM, 0, "%s", keys_to_offer(panel));
    refresh();
}
