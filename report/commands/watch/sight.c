/* Opens the record anew for each update, so that the collector's log never waits for a watcher. */
#include "commands/watch/parts.h"
#include "commands/watch/sight.sql.h"

#include <collector.h>
#include <string.h>

enum { STALE_US = 200000 };

static void watched_free(void *data)
{
    struct watched *item = data;
    g_free(item->name);
    g_free(item->type);
    g_free(item);
}

struct sight *sight_new(const char *path, const struct settings *settings)
{
    struct sight *sight = g_new(struct sight, 1);
    *sight =
        (struct sight){.path = path,
                       .settings = settings,
                       .began_us = INT64_MAX,
                       .items = {g_hash_table_new_full(g_str_hash, g_str_equal, NULL, watched_free),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, NULL, watched_free),
                                 g_hash_table_new_full(NULL, NULL, NULL, watched_free)},
                       .history = g_array_new(FALSE, FALSE, sizeof(struct sample)),
                       .trends = trends_new()};
    return sight;
}

void sight_free(struct sight *sight)
{
    for (unsigned listing = 0; listing < LISTINGS; listing++)
        g_hash_table_unref(sight->items[listing]);
    g_array_unref(sight->history);
    trends_free(sight->trends);
    g_free(sight->command);
    g_free(sight->started);
    g_free(sight);
}

static void read_run(struct sight **place, struct context *context)
{
    EACH_ROW (row, sql_run(context->record)) {
        struct sight *sight = *place;
        if (g_strcmp0(sight->started, row->started) != 0) {
            *place = sight_new(sight->path, sight->settings);
            sight_free(sight);
            sight = *place;
            sight->started = g_strdup(row->started);
            sight->command = g_strdup(context->command);
        }
        sight->processes = row->processes;
        sight->is_sampled = context_is_sampled(context);
        sight->gaps = row->gaps;
        sight->has_hurried &= sight->time_ns == context->duration_ns;
        sight->time_ns = context->duration_ns;
        sight->progress = record_progress(context->record);
    }
}

/* The freshest commit so far tells when the run began, and so how old this one is. */
static void hurry_if_stale(struct sight *sight)
{
    int64_t began_us = g_get_monotonic_time() - sight->time_ns / 1000;
    sight->began_us = MIN(sight->began_us, began_us);
    if (sight->progress == RECORD_RUNNING && !sight->has_hurried &&
        began_us - sight->began_us > STALE_US) {
        collector_hurry(sight->path);
        sight->has_hurried = true;
    }
}

bool sight_update(struct sight **sight, GError **error)
{
    struct context *context = context_open((*sight)->path, (*sight)->settings, error);
    if (!context)
        return false;
    read_run(sight, context);
    hurry_if_stale(*sight);
    trends_update(*sight, context);
    resources_update(*sight, context);
    bool is_sound = record_check(context->record, error);
    context_close(context);
    return is_sound;
}

const char *sight_progress_name(const struct sight *sight)
{
    static const char *const names[] = {[RECORD_FINISHED] = "finished",
                                        [RECORD_RUNNING] = "running",
                                        [RECORD_ABANDONED] = "abandoned"};
    return names[sight->progress];
}

static int largest_first(struct amount a, struct amount b)
{
    return ORDER(b.bytes, a.bytes) ?: ORDER(b.count, a.count);
}

static int by_order(const void *left, const void *right, void *chosen)
{
    const struct watched *a = *(struct watched *const *)left, *b = *(struct watched *const *)right;
    enum order order = *(enum order *)chosen;
    int first = 0;
    if (order == ORDER_GROWTH)
        first = largest_first(a->recent, b->recent)
                    ?: ORDER(b->reloads, a->reloads)
                    ?: ORDER(a->phase == PHASE_RELEASED, b->phase == PHASE_RELEASED);
    else if (order == ORDER_CYCLE)
        first = largest_first(a->last_cycle, b->last_cycle) ?: ORDER(a->phase, b->phase);
    else if (order == ORDER_COUNT)
        first = ORDER(b->live.count, a->live.count);
    if (!first && order != ORDER_NAME)
        first = largest_first(a->live, b->live);
    return first ?: strcmp(a->name, b->name) ?: ORDER(a->asset, b->asset);
}

static bool matches(const struct watched *item, const char *filter)
{
    return strcasestr(item->name, filter) ||
           (item->asset &&
            (strcasestr(item->type, filter) || strcasestr(phase_name(item->phase), filter)));
}

GPtrArray *sight_list(const struct sight *sight, enum listing listing, const char *filter,
                      enum order order)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter items;
    g_hash_table_iter_init(&items, sight->items[listing]);
    for (void *value; g_hash_table_iter_next(&items, NULL, &value);) {
        const struct watched *item = value;
        bool matters = item->asset || item->live.count || item->recent.count;
        if (matters && matches(item, filter))
            g_ptr_array_add(list, value);
    }
    g_ptr_array_sort_with_data(list, by_order, &order);
    return list;
}

struct viz_words growth_words(struct viz_value growth)
{
    g_autofree char *text =
        g_strconcat(growth.integer > 0 ? "+" : "", growth.integer ? VIZ_WORDS(growth) : "0", NULL);
    return viz_words(viz_text(text));
}
