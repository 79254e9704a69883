/* track watch for a log or a pipe: a line of totals for each commit, and what has changed. */
#include "analyses/resident.h"
#include "commands/watch/parts.h"

#include <signal.h>

enum { PAUSE_US = 100000, MOST_GROWING = 3, MOST_RESOURCES = 20 };

G_GNUC_PRINTF(1, 2) static void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = viz_printable(text);
    puts(printable);
}

static void print_totals(const struct sight *sight)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%.1f s %s: heap %s (%s in %d s) in %s", (double)sight->time_ns / 1e9,
                    sight_progress_name(sight), VIZ_WORDS(viz_bytes(sight->heap.live.bytes)),
                    growth_words(viz_bytes(sight->heap.recent.bytes)).text, GROWTH_SECONDS,
                    VIZ_COUNTED(sight->heap.live.count, "blocks"));
    if (g_hash_table_size(sight->items[LISTING_TYPES]))
        g_string_append_printf(line, ", %s of %s",
                               VIZ_COUNTED(sight->objects.live.count, "objects"),
                               VIZ_WORDS(viz_bytes(sight->objects.live.bytes)));
    if (sight->frame)
        g_string_append_printf(line, ", frame %s", VIZ_WORDS(viz_count(sight->frame)));
    if (sight->is_sampled)
        g_string_append(line, "; sampled");
    if (sight->gaps)
        g_string_append(line, "; the record is incomplete");
    print_line("%s", line->str);
}

static void print_resident(const struct sight *sight)
{
    g_autofree char *parts = resident_describe(sight->resident_parts);
    if (sight->resident.live.bytes)
        print_line(
            "  resident %s (%s in %d s): %s", VIZ_WORDS(viz_bytes(sight->resident.live.bytes)),
            growth_words(viz_bytes(sight->resident.recent.bytes)).text, GROWTH_SECONDS, parts);
}

static void print_growing(const struct sight *sight, enum listing listing, const char *filter)
{
    g_autoptr(GPtrArray) items = sight_list(sight, listing, filter, ORDER_GROWTH);
    for (unsigned i = 0; i < MIN(items->len, MOST_GROWING); i++) {
        const struct watched *item = items->pdata[i];
        if (item->recent.bytes > 0 || (item->recent.bytes == 0 && item->recent.count > 0))
            print_line("  growing %s: %s, %s: %s", listing == LISTING_SITES ? "site" : "type",
                       growth_words(viz_bytes(item->recent.bytes)).text,
                       growth_words(viz_count(item->recent.count)).text, item->name);
    }
}

static void print_resources(const struct sight *sight, const char *filter)
{
    g_autoptr(GPtrArray) items = sight_list(sight, LISTING_RESOURCES, filter, ORDER_GROWTH);
    int64_t changed = 0;
    for (unsigned i = 0; i < items->len; i++) {
        const struct watched *item = items->pdata[i];
        if (item->has_changed && changed++ < MOST_RESOURCES)
            print_line("  %s: %s %s%s%s", phase_name(item->phase), item->type, item->name,
                       item->reloads ? ", " : "",
                       item->reloads ? VIZ_COUNTED(item->reloads, "reloads") : "");
    }
    if (changed > MOST_RESOURCES)
        print_line("  and %s", VIZ_COUNTED(changed - MOST_RESOURCES, "more resources"));
}

bool watch_plainly(struct sight **sight, const char *filter, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    for (;;) {
        print_totals(*sight);
        if (!*filter)
            print_resident(*sight);
        print_growing(*sight, LISTING_SITES, filter);
        print_growing(*sight, LISTING_TYPES, filter);
        print_resources(*sight, filter);
        /* A write error is reported on the way out. */
        if (fflush(stdout) != 0 || (*sight)->progress != RECORD_RUNNING)
            return true;
        int64_t printed_ns = (*sight)->time_ns;
        do {
            g_usleep(PAUSE_US);
            if (!sight_update(sight, error))
                return false;
        } while ((*sight)->time_ns == printed_ns && (*sight)->progress == RECORD_RUNNING);
    }
}
