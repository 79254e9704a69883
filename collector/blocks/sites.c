/* Finds sites, and writes those that changed. */
#include "blocks/sites.h"

#include "blocks/sites.sql.h"

enum { NO_COHORT = 0, MANY_SITES = 4096, BUSY_SITE_BLOCKS = 8 };

/* The sites whose keys give one map key; nearly always just one. */
struct site_list {
    uint64_t key;
    struct site *first;
};

static uint64_t map_key_of(const struct site_key *key)
{
    return key_of_two((uintptr_t)key->pool * 3 + (uintptr_t)key->tag, key->stack);
}

static bool is_same_key(const struct site_key *a, const struct site_key *b)
{
    return a->stack == b->stack && a->space == b->space && a->pool == b->pool && a->tag == b->tag &&
           a->kept == b->kept && a->allocator == b->allocator;
}

void sites_init(struct sites *sites, struct process *process)
{
    *sites = (struct sites){.period = 1,
                            .process = process,
                            .windows = process->windows,
                            .by_key = MAP_OF(struct site_list),
                            .cohort_array = g_array_new(FALSE, TRUE, sizeof(struct cohort)),
                            .unused_cohorts = g_array_new(FALSE, FALSE, sizeof(cohort_id)),
                            .changed_cohorts = g_array_new(FALSE, FALSE, sizeof(cohort_id)),
                            .all = g_ptr_array_new_with_free_func(g_free),
                            .in_frame = g_ptr_array_new(),
                            .for_snapshot = g_ptr_array_new(),
                            .for_row = g_ptr_array_new()};
    sites->cohorts = (void *)g_array_set_size(sites->cohort_array, NO_COHORT + 1)->data;
}

void sites_clear(struct sites *sites)
{
    map_clear(&sites->by_key);
    g_array_unref(sites->cohort_array);
    g_array_unref(sites->unused_cohorts);
    g_array_unref(sites->changed_cohorts);
    g_ptr_array_unref(sites->all);
    g_ptr_array_unref(sites->in_frame);
    g_ptr_array_unref(sites->for_snapshot);
    g_ptr_array_unref(sites->for_row);
}

struct site *sites_get(struct sites *sites, struct site_key key)
{
    struct site_list *list = map_insert(&sites->by_key, map_key_of(&key));
    struct site *site = list->first;
    while (site && !is_same_key(&site->key, &key))
        site = site->next_in_list;
    if (site)
        return site;
    struct run *run = sites->process->run;
    site = g_new(struct site, 1);
    *site = (struct site){.key = key, .id = ++run->last.site, .next_in_list = list->first};
    list->first = site;
    site->groups = groups_of(sites->process->groups, key.space, NULL, key.tag, key.pool);
    site->trail.site = site->id;
    g_ptr_array_add(sites->all, site);
    /* Now, so that its symbols are found while the program still runs. */
    stacks_keep(run->stacks, key.stack);
    return site;
}

static cohort_id new_cohort(struct sites *sites, struct site *site)
{
    GArray *unused = sites->unused_cohorts;
    cohort_id id = sites->cohort_array->len;
    if (unused->len) {
        id = g_array_index(unused, cohort_id, unused->len - 1);
        g_array_set_size(unused, unused->len - 1);
    } else {
        sites->cohorts = (void *)g_array_set_size(sites->cohort_array, id + 1)->data;
    }
    sites->cohorts[id] = (struct cohort){.site = site, .born_epoch = sites->process->epoch};
    return id;
}

void sites_touch_cohort(struct sites *sites, cohort_id cohort)
{
    sites->cohorts[cohort].awaits_snapshot = true;
    g_array_append_val(sites->changed_cohorts, cohort);
}

static void enlist(GPtrArray *list, struct site *site, bool *is_listed)
{
    if (!*is_listed)
        g_ptr_array_add(list, site);
    *is_listed = true;
}

void sites_touch(struct sites *sites, struct site *site)
{
    site->touched = sites->period;
    if (site->cohort == NO_COHORT) {
        site->cohort = new_cohort(sites, site);
        sites_touch_cohort(sites, site->cohort);
    }
    if (site->frame != sites->process->frame + 1) {
        site->frame = sites->process->frame + 1;
        site->total_before_frame = site->total;
        g_ptr_array_add(sites->in_frame, site);
    }
    enlist(sites->for_snapshot, site, &site->awaits_snapshot);
    enlist(sites->for_row, site, &site->awaits_row);
}

void sites_begin_frame(struct sites *sites)
{
    sites->period++;
    g_ptr_array_set_size(sites->in_frame, 0);
    for (int space = 0; space < BLOCK_SPACES; space++)
        sites->usage[space].frame_peak_bytes = sites->usage[space].live.bytes;
}

/* True if they differed. */
static bool catch_up(struct block_count *stored, struct block_count live)
{
    bool differs = stored->count != live.count || stored->bytes != live.bytes;
    *stored = live;
    return differs;
}

static void store_site_changes(struct sites *sites, uint32_t snapshot)
{
    for (guint i = 0; i < sites->for_snapshot->len; i++) {
        struct site *site = sites->for_snapshot->pdata[i];
        site->awaits_snapshot = false;
        if (catch_up(&site->stored_live, site->live))
            sql_add_site_change(sites->process->run->record, snapshot, site->id, site->live.count,
                                site->live.bytes);
    }
    g_ptr_array_set_size(sites->for_snapshot, 0);
}

static void close_epoch(struct sites *sites, uint32_t snapshot)
{
    for (guint i = 0; i < sites->changed_cohorts->len; i++) {
        cohort_id id = g_array_index(sites->changed_cohorts, cohort_id, i);
        struct cohort *cohort = &sites->cohorts[id];
        cohort->awaits_snapshot = false;
        cohort->site->cohort = NO_COHORT;
        if (catch_up(&cohort->stored_live, cohort->live))
            sql_add_cohort_change(sites->process->run->record, snapshot, cohort->site->id,
                                  cohort->born_epoch, cohort->live.count, cohort->live.bytes);
        if (cohort->live.count == 0)
            g_array_append_val(sites->unused_cohorts, id);
    }
    g_array_set_size(sites->changed_cohorts, 0);
}

enum { UPDATES_PER_TICK = 10000 };

static int64_t share_of_peak(const struct sites *sites, const struct site *site)
{
    return site->key.space == SPACE_HEAP ? site_bytes_at_peak(sites, site) : 0;
}

void sites_keep_free_stack(struct sites *sites, struct site *site)
{
    if (!site->keeps_free_stack && site->free_stack)
        enlist(sites->for_row, site, &site->awaits_row);
    site->keeps_free_stack = true;
}

/* Among very many sites, the frees of the idle ones would be nearly half of all stacks. */
static stack_id free_stack_to_store(const struct sites *sites, const struct site *site)
{
    bool is_wanted = site->keeps_free_stack || sites->all->len <= MANY_SITES ||
                     site->total.count >= BUSY_SITE_BLOCKS;
    return is_wanted ? stacks_keep(sites->process->run->stacks, site->free_stack) : 0;
}

static void store_row(struct sites *sites, struct site *site)
{
    struct run *run = sites->process->run;
    const struct site_key *key = &site->key;
    site->awaits_row = false;
    site->has_row = true;
    site->stored_bytes_at_peak = share_of_peak(sites, site);
    sql_put_site(run->record, site->id, sites->process->id, key->stack, key->space, key->pool,
                 key->tag, (uint32_t)key->kept, site->live.count, site->live.bytes,
                 site->total.count, site->total.bytes, site->peak_bytes, site->stored_bytes_at_peak,
                 site->short_lived, free_stack_to_store(sites, site));
}

/* Every site gets a row, but only so many get a newer one. The rest stay first in line. */
static void store_rows(struct sites *sites, guint most_updates)
{
    /* A new peak also changes sites that nothing touched. */
    for (guint i = 0; sites->stored_peak_number != sites->peak_number && i < sites->all->len; i++) {
        struct site *site = sites->all->pdata[i];
        if (site->stored_bytes_at_peak != share_of_peak(sites, site))
            enlist(sites->for_row, site, &site->awaits_row);
    }
    sites->stored_peak_number = sites->peak_number;
    guint updates = 0, waiting = 0;
    for (guint i = 0; i < sites->for_row->len; i++) {
        struct site *site = sites->for_row->pdata[i];
        if (!site->has_row || updates++ < most_updates)
            store_row(sites, site);
        else
            sites->for_row->pdata[waiting++] = site;
    }
    g_ptr_array_set_size(sites->for_row, (gint)waiting);
}

void sites_store(struct sites *sites, const struct snapshot *snapshot)
{
    sites->period++;
    store_site_changes(sites, snapshot->id);
    if (snapshot->kind != SNAPSHOT_TICK)
        close_epoch(sites, snapshot->id);
    if (snapshot->writes_totals)
        store_rows(sites, snapshot->kind == SNAPSHOT_TICK ? UPDATES_PER_TICK : G_MAXUINT);
}
