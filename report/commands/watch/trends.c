/* Follows the sites of a run from snapshot to snapshot, reading each of them only once. */
#include "analyses/resident.h"
#include "commands/watch/parts.h"
#include "commands/watch/trends.sql.h"
#include "core/site.h"

#define SECOND_NS ((int64_t)1000000000)

enum { SAMPLES_A_SECOND = 20 };

/* Naming a stack is slow, and the totals must not wait for it. */
enum { NAMES_PER_UPDATE = 5000 };

/* A row of site or object_site, and what it counts in. */
struct site {
    struct watched *item, *total; /* `item` is NULL until its stack has names; `total` may be */
    struct amount live;
};

struct growth {
    int64_t time_ns;
    struct watched *item;
    struct amount amount;
};

struct trends {
    int64_t snapshot;      /* the latest that was read */
    GHashTable *processes; /* to a table of struct site; object sites have negative ids */
    GHashTable *residents; /* from a process to its struct resident_size */
    bool awaits_names, has_looked;
    int64_t names_left; /* in this update */
    GQueue window;      /* struct growth, oldest first */
    char *cycle;        /* the process and name of the cycle marks that count: the first seen */
};

struct trends *trends_new(void)
{
    struct trends *trends = g_new0(struct trends, 1);
    trends->processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    trends->residents = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return trends;
}

void trends_free(struct trends *trends)
{
    g_hash_table_unref(trends->processes);
    g_hash_table_unref(trends->residents);
    g_queue_clear_full(&trends->window, g_free);
    g_free(trends->cycle);
    g_free(trends);
}

static void add(struct amount *sum, struct amount amount, int sign)
{
    sum->count += sign * amount.count;
    sum->bytes += sign * amount.bytes;
}

static struct watched *item_named(GHashTable *items, const char *name)
{
    struct watched *item = g_hash_table_lookup(items, name);
    if (!item) {
        item = g_new0(struct watched, 1);
        item->name = g_strdup(name);
        g_hash_table_insert(items, item->name, item);
    }
    return item;
}

static const struct site_row *read_site(struct sight *sight, struct context *context, int64_t id)
{
    return sql_site(context->record, id, sight->trends->names_left-- <= 0);
}

static void name_site(struct sight *sight, struct context *context, const struct site_row *row,
                      struct site *site)
{
    const char *name = row->name;
    bool is_heap = row->space == SPACE_HEAP, is_object = row->space == SPACE_OBJECTS;
    g_autoptr(GString) label = g_string_new(NULL);
    if (row->awaits_names && sight->progress == RECORD_RUNNING) {
        sight->trends->awaits_names = true;
    } else if (row->space < BLOCK_SPACES) {
        const struct viz_frame *frame = site_of_memory(context_stack(context, row->stack));
        g_string_append(label, VIZ_WORDS(viz_frame(frame)));
        if (!is_heap)
            g_string_append_printf(label, " [%s%s%s]", space_words[row->space], name ? " " : "",
                                   name ?: "");
        site->item = item_named(sight->items[LISTING_SITES], label->str);
    } else {
        g_string_printf(label, "%s%s", name ?: "(never created)", is_object ? "" : " [references]");
        site->item = item_named(sight->items[LISTING_TYPES], label->str);
    }
    site->total = is_heap ? &sight->heap : is_object ? &sight->objects : NULL;
}

static struct site *find_site(struct sight *sight, struct context *context, GHashTable *sites,
                              int64_t id)
{
    struct site *site = g_hash_table_lookup(sites, GSIZE_TO_POINTER(id));
    if (site)
        return site;
    EACH_ROW (row, read_site(sight, context, id)) {
        site = g_new0(struct site, 1);
        name_site(sight, context, row, site);
        g_hash_table_insert(sites, GSIZE_TO_POINTER(id), site);
    }
    return site;
}

static void catch_up_with_cycles(struct watched *item, unsigned cycles)
{
    if (item->cycle == cycles)
        return;
    bool is_whole_cycle = item->cycle + 1 == cycles && item->cycle > 0;
    item->last_cycle = is_whole_cycle ? item->this_cycle : (struct amount){0};
    item->this_cycle = (struct amount){0};
    item->cycle = cycles;
}

static void grow(struct sight *sight, struct watched *item, struct amount amount, int64_t time_ns)
{
    catch_up_with_cycles(item, sight->cycles);
    add(&item->live, amount, 1);
    add(&item->this_cycle, amount, 1);
    if (time_ns <= sight->time_ns - GROWTH_SECONDS * SECOND_NS)
        return;
    add(&item->recent, amount, 1);
    struct growth growth = {time_ns, item, amount};
    g_queue_push_tail(&sight->trends->window, g_memdup2(&growth, sizeof growth));
}

static void set_site(struct sight *sight, struct site *site, struct amount live, int64_t time_ns)
{
    struct amount change = live;
    add(&change, site->live, -1);
    site->live = live;
    if (site->item)
        grow(sight, site->item, change, time_ns);
    if (site->total)
        grow(sight, site->total, change, time_ns);
}

static GHashTable *sites_of(struct trends *trends, void *process)
{
    if (!g_hash_table_contains(trends->processes, process))
        g_hash_table_insert(trends->processes, process,
                            g_hash_table_new_full(NULL, NULL, NULL, g_free));
    return g_hash_table_lookup(trends->processes, process);
}

/* What a process left behind is gone with it, and must not look like growth in the others. */
static void forget_process(struct sight *sight, void *process, int64_t time_ns)
{
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, sites_of(sight->trends, process));
    for (void *site; g_hash_table_iter_next(&sites, NULL, &site);)
        set_site(sight, site, (struct amount){0}, time_ns);
    g_hash_table_remove(sight->trends->processes, process);
    g_hash_table_remove(sight->trends->residents, process);
}

static void follow_largest_process(struct sight *sight, int64_t time_ns)
{
    struct resident_size largest = {0};
    GHashTableIter sizes;
    g_hash_table_iter_init(&sizes, sight->trends->residents);
    for (void *value; g_hash_table_iter_next(&sizes, NULL, &value);) {
        const struct resident_size *size = value;
        largest = size->bytes > largest.bytes ? *size : largest;
    }
    memcpy(sight->resident_parts, largest.parts, sizeof largest.parts);
    grow(sight, &sight->resident, (struct amount){0, largest.bytes - sight->resident.live.bytes},
         time_ns);
}

static void add_sample(struct sight *sight, int64_t time_ns)
{
    GArray *history = sight->history;
    const int64_t slice = SECOND_NS / SAMPLES_A_SECOND;
    if (history->len > 1 &&
        g_array_index(history, struct sample, history->len - 2).time_ns + slice > time_ns)
        g_array_set_size(history, history->len - 1);
    struct sample sample = {time_ns, sight->heap.live.bytes, sight->objects.live.bytes,
                            sight->resident.live.bytes};
    g_array_append_val(history, sample);
}

static void read_snapshot(struct sight *sight, struct context *context,
                          const struct snapshots_row *snapshot)
{
    struct trends *trends = sight->trends;
    void *process = GSIZE_TO_POINTER(snapshot->process);
    int64_t time_ns = snapshot->time_ns;
    trends->snapshot = snapshot->id;
    if (snapshot->is_outlived) {
        forget_process(sight, process, time_ns);
    } else {
        GHashTable *sites = sites_of(trends, process);
        EACH_ROW (row, sql_changes(context->record, trends->snapshot)) {
            struct site *site = find_site(sight, context, sites, row->site);
            if (site)
                set_site(sight, site, (struct amount){row->live_count, row->live_bytes}, time_ns);
        }
        struct resident_size size = resident_of_snapshot(context, snapshot->id);
        g_hash_table_insert(trends->residents, process, g_memdup2(&size, sizeof size));
    }
    follow_largest_process(sight, time_ns);
    const char *cycle = snapshot->cycle;
    trends->cycle = trends->cycle ?: g_strdup(cycle);
    sight->cycles += cycle && g_str_equal(cycle, trends->cycle);
    sight->frame = MAX(sight->frame, snapshot->frame);
    add_sample(sight, time_ns);
}

static void name_late_sites(struct sight *sight, struct context *context, GHashTable *table)
{
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, table);
    for (void *id, *value; g_hash_table_iter_next(&sites, &id, &value);) {
        struct site *site = value;
        if (site->item)
            continue;
        if (sight->trends->names_left <= 0) {
            sight->trends->awaits_names = true;
            return;
        }
        EACH_ROW (row, read_site(sight, context, (int64_t)(gssize)id))
            name_site(sight, context, row, site);
        if (site->item)
            grow(sight, site->item, site->live, sight->time_ns);
    }
}

static void forget_old(struct sight *sight)
{
    GQueue *window = &sight->trends->window;
    for (struct growth *oldest; (oldest = g_queue_peek_head(window)) &&
                                oldest->time_ns <= sight->time_ns - GROWTH_SECONDS * SECOND_NS;) {
        add(&oldest->item->recent, oldest->amount, -1);
        g_free(g_queue_pop_head(window));
    }
    /* The last of the old samples still says where the history starts. */
    unsigned old = 0;
    while (old + 1 < sight->history->len &&
           g_array_index(sight->history, struct sample, old + 1).time_ns <
               sight->time_ns - HISTORY_SECONDS * SECOND_NS)
        old++;
    g_array_remove_range(sight->history, 0, old);
}

void trends_update(struct sight *sight, struct context *context)
{
    /* The first sight is complete, since it may be the only one. */
    bool is_rushed = sight->progress == RECORD_RUNNING && sight->trends->has_looked;
    sight->trends->has_looked = true;
    sight->trends->names_left = is_rushed ? NAMES_PER_UPDATE : INT64_MAX;
    if (sight->trends->awaits_names) {
        sight->trends->awaits_names = false;
        GHashTableIter processes;
        g_hash_table_iter_init(&processes, sight->trends->processes);
        for (void *sites; g_hash_table_iter_next(&processes, NULL, &sites);)
            name_late_sites(sight, context, sites);
    }
    EACH_ROW (row, sql_snapshots(context->record, sight->trends->snapshot))
        read_snapshot(sight, context, row);
    forget_old(sight);
    for (unsigned listing = LISTING_SITES; listing <= LISTING_TYPES; listing++) {
        GHashTableIter items;
        g_hash_table_iter_init(&items, sight->items[listing]);
        for (void *item; g_hash_table_iter_next(&items, NULL, &item);)
            catch_up_with_cycles(item, sight->cycles);
    }
    catch_up_with_cycles(&sight->heap, sight->cycles);
    catch_up_with_cycles(&sight->objects, sight->cycles);
}
