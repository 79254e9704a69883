/* The keys and the main loop of the panel. */
#define NCURSES_WIDECHAR 1

#include "commands/watch/panel.h"

#include "cli/terminal.h"
#include "commands/watch/parts.h"

#include <collector.h>
#include <curses.h>
#include <locale.h>
#include <unistd.h>

enum { REFRESH_US = 200000, KEY_WAIT_MS = 50, ESCAPE = 27, RUBOUT = 127 };

#define SCAN_MARK "panel"

/* It belongs to the panel and to the thread that waits for it, since either may end first. */
struct panel_scan {
    char *path;
    char *_Atomic news; /* NULL until it is over */
};

static void clear_scan(void *pointer)
{
    struct panel_scan *scan = pointer;
    g_free(scan->path);
    g_free(scan->news);
}

static void release_scan(struct panel_scan *scan)
{
    g_atomic_rc_box_release_full(scan, clear_scan);
}

static void *await_scan(void *pointer)
{
    struct panel_scan *scan = pointer;
    g_autoptr(GError) error = NULL;
    collector_mark(scan->path, (struct collector_mark){SCAN_MARK, .scans = true}, &error);
    scan->news = g_strdup(
        error ? error->message : "Took a snapshot: see track report, or track why --at " SCAN_MARK);
    release_scan(scan);
    return NULL;
}

static void begin_scan(struct panel *panel)
{
    if (panel->scan)
        return;
    panel->scan = g_atomic_rc_box_new0(struct panel_scan);
    panel->scan->path = g_strdup(panel->sight->path);
    g_thread_unref(g_thread_new("scan", await_scan, g_atomic_rc_box_acquire(panel->scan)));
}

static void follow_scan(struct panel *panel)
{
    if (!panel->scan || !panel->scan->news)
        return;
    panel->scan_news = g_strdup(panel->scan->news);
    g_clear_pointer(&panel->scan, release_scan);
}

static const struct watched *selected_item(const struct panel *panel)
{
    return panel->selected < (int)panel->items->len ? panel->items->pdata[panel->selected] : NULL;
}

static void list_items(struct panel *panel)
{
    g_clear_pointer(&panel->items, g_ptr_array_unref);
    panel->items = sight_list(panel->sight, panel->listing, panel->filter->str, panel->order);
}

static void list_from_top(struct panel *panel)
{
    g_clear_pointer(&panel->holders, g_ptr_array_unref);
    panel->selected = 0;
    list_items(panel);
}

/* The selection follows its item, except at the top, which is where the worst is watched. */
static void update(struct panel *panel, struct sight **sight)
{
    const struct watched *followed =
        panel->selected || panel->holders ? selected_item(panel) : NULL;
    g_autofree char *run = g_strdup((*sight)->started);
    g_autoptr(GError) error = NULL;
    g_free(panel->trouble);
    panel->trouble = sight_update(sight, &error) ? NULL : g_strdup(error->message);
    panel->sight = *sight;
    list_items(panel);

    unsigned place;
    bool shows_holders = panel->holders != NULL;
    g_clear_pointer(&panel->holders, g_ptr_array_unref);
    if (followed && g_strcmp0(run, (*sight)->started) == 0 &&
        g_ptr_array_find(panel->items, followed, &place)) {
        panel->selected = (int)place;
        panel->holders = shows_holders ? sight_holders(*sight, followed) : NULL;
    }
}

static bool is_enter(wint_t key)
{
    return key == '\n' || key == '\r';
}

static void type_filter(struct panel *panel, wint_t key)
{
    GString *filter = panel->filter;
    if (key == ESCAPE)
        g_string_truncate(filter, 0);
    else if ((key == RUBOUT || key == '\b') && filter->len)
        g_string_truncate(filter, g_utf8_prev_char(filter->str + filter->len) - filter->str);
    else if (g_unichar_isprint(key))
        g_string_append_unichar(filter, key);
    panel->is_typing = key != ESCAPE && !is_enter(key);
    list_from_top(panel);
}

static void show_listing(struct panel *panel, unsigned listing)
{
    panel->listing = listing % LISTINGS;
    list_from_top(panel);
}

static void press_function_key(struct panel *panel, wint_t key)
{
    int *place = panel->holders ? &panel->first_holder : &panel->selected;
    if (key == KEY_UP || key == KEY_DOWN)
        *place += key == KEY_UP ? -1 : 1;
    else if (key == KEY_PPAGE || key == KEY_NPAGE)
        *place += key == KEY_PPAGE ? -panel_rows() : panel_rows();
    else if (key == KEY_HOME || key == KEY_END)
        *place = key == KEY_HOME ? 0 : INT_MAX;
    else if (key == KEY_RIGHT)
        show_listing(panel, panel->listing + 1);
    else if (key == KEY_LEFT || key == KEY_BTAB)
        show_listing(panel, panel->listing + LISTINGS - 1);
}

/* Gives false to quit. */
static bool press_key(struct panel *panel, wint_t key)
{
    g_clear_pointer(&panel->scan_news, g_free);
    if (panel->is_typing || (key == ESCAPE && !panel->holders)) {
        type_filter(panel, key);
    } else if (panel->holders && (key == ESCAPE || is_enter(key))) {
        g_clear_pointer(&panel->holders, g_ptr_array_unref);
    } else if (is_enter(key) && panel->listing == LISTING_RESOURCES && selected_item(panel)) {
        panel->holders = sight_holders(panel->sight, selected_item(panel));
        panel->first_holder = 0;
    } else if (key == '\t' || (key >= '1' && key < '1' + LISTINGS)) {
        show_listing(panel, key == '\t' ? panel->listing + 1 : key - '1');
    } else if (key == 's') {
        panel->order = (panel->order + 1) % ORDERS;
        list_from_top(panel);
    } else if (key == 'm') {
        begin_scan(panel);
    } else if (key == 'j' || key == 'k') {
        press_function_key(panel, key == 'j' ? KEY_DOWN : KEY_UP);
    } else if (key == 'p' || key == ' ') {
        panel->is_paused = !panel->is_paused;
    } else {
        panel->is_typing = key == '/';
        return key != 'q';
    }
    return true;
}

static void run_panel(struct panel *panel, struct sight **sight)
{
    int64_t due = g_get_monotonic_time() + REFRESH_US;
    panel_draw(panel);
    /* Where hang-ups are ignored, a terminal that has gone is no terminal any more. */
    while (isatty(STDIN_FILENO)) {
        wint_t key;
        int kind = get_wch(&key);
        if (kind == KEY_CODE_YES && (key == KEY_BACKSPACE || key == KEY_ENTER))
            press_key(panel, key == KEY_ENTER ? '\n' : '\b');
        else if (kind == KEY_CODE_YES)
            press_function_key(panel, key);
        else if (kind == OK && !press_key(panel, key))
            return;
        follow_scan(panel);
        panel_draw(panel);
        int64_t now = g_get_monotonic_time();
        if (now >= due && !panel->is_paused) {
            update(panel, sight);
            panel_draw(panel);
            /* On a huge record it leaves at least half of the time to the program. */
            int64_t done = g_get_monotonic_time();
            due = done + MAX(REFRESH_US, done - now);
        }
    }
}

bool watch_in_panel(struct sight **sight, const char *filter)
{
    if (!isatty(STDIN_FILENO) || !terminal_is_capable(STDOUT_FILENO))
        return false;
    setlocale(LC_CTYPE, "");
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen)
        return false;
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(KEY_WAIT_MS);
    timeout(KEY_WAIT_MS);
    curs_set(0);
    panel_prepare_colours();

    g_autofree char *valid = g_utf8_make_valid(filter, -1);
    g_autoptr(GString) text = g_string_new(valid);
    struct panel panel = {.sight = *sight, .filter = text};
    list_items(&panel);
    run_panel(&panel, sight);
    g_ptr_array_unref(panel.items);
    g_clear_pointer(&panel.holders, g_ptr_array_unref);
    g_free(panel.trouble);
    g_free(panel.scan_news);
    g_clear_pointer(&panel.scan, release_scan);
    endwin();
    delscreen(screen);
    return true;
}
