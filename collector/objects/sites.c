/*
 * Keeps and writes the totals of sites. The current epoch's cohort lives in its site; older ones
 * move to a map when their epoch closes.
 */
#include "objects/sites.h"

#include "objects/sites.sql.h"
#include "state/groups.h"

struct cohort {
    uint64_t key; /* the site's id, then the epoch */
    struct amount live;
    bool changed;
};

struct object_sites {
    struct process *process;
    struct map by_identity, cohorts;
    GPtrArray *changed;  /* since the last snapshot */
    GPtrArray *in_epoch; /* with births in this epoch */
    GArray *changed_cohorts;
};

struct object_sites *object_sites_new(struct process *process)
{
    struct object_sites *sites = g_new(struct object_sites, 1);
    *sites = (struct object_sites){
        process,           MAP_OF(struct named), MAP_OF(struct cohort),
        g_ptr_array_new(), g_ptr_array_new(),    g_array_new(false, false, sizeof(uint64_t))};
    return sites;
}

void object_sites_free(struct object_sites *sites)
{
    MAP_EACH (struct named, entry, &sites->by_identity)
        g_free(entry->value);
    map_clear(&sites->by_identity);
    map_clear(&sites->cohorts);
    g_ptr_array_unref(sites->changed);
    g_ptr_array_unref(sites->in_epoch);
    g_array_unref(sites->changed_cohorts);
    g_free(sites);
}

static void mark_changed(struct object_sites *sites, struct object_site *site)
{
    if (!site->changed)
        g_ptr_array_add(sites->changed, site);
    site->changed = true;
}

struct object_site *object_site_find(struct object_sites *sites, enum site_counts counts,
                                     const char *type, stack_id stack, const struct scope *scope)
{
    uint64_t texts =
        scope->tag ? key_of_two((uintptr_t)type, (uintptr_t)scope->tag) : (uintptr_t)type;
    uint64_t key = key_of_two(texts, (uint64_t)stack << 3 | counts << 1 | scope->kept);
    struct named *entry = map_insert(&sites->by_identity, key);
    if (!entry->value) {
        struct object_site site = {.id = ++sites->process->run->last.object_site,
                                   .counts = counts,
                                   .type = type,
                                   .tag = scope->tag,
                                   .stack = stack,
                                   .kept = scope->kept};
        if (counts == COUNTS_OBJECTS)
            site.groups = groups_of(sites->process->groups, SPACE_OBJECTS, type, scope->tag, NULL);
        site.trail = (struct trail){.site = site.id, .is_object_site = true};
        entry->value = g_memdup2(&site, sizeof site);
        mark_changed(sites, entry->value);
    }
    return entry->value;
}

static void add_amount(struct amount *sum, struct amount change)
{
    sum->count += change.count;
    sum->bytes += change.bytes;
    sum->gpu_bytes += change.gpu_bytes;
}

static uint64_t cohort_key(const struct object_site *site, uint32_t epoch)
{
    return (uint64_t)site->id << 32 | epoch;
}

void object_site_change(struct object_sites *sites, struct object_site *site, uint32_t born_epoch,
                        struct amount change)
{
    mark_changed(sites, site);
    add_amount(&site->live, change);
    if (site->groups)
        group_set_change(site->groups, (int64_t)change.count,
                         (int64_t)(change.bytes + change.gpu_bytes));
    windows_change(
        sites->process->windows, &site->trail,
        (struct portion){(int64_t)change.count, (int64_t)change.bytes, (int64_t)change.gpu_bytes});
    site->peak_count = MAX(site->peak_count, site->live.count);
    site->peak_bytes = MAX(site->peak_bytes, site->live.bytes + site->live.gpu_bytes);
    if (born_epoch == sites->process->epoch) {
        if (!site->is_in_epoch)
            g_ptr_array_add(sites->in_epoch, site);
        site->is_in_epoch = true;
        add_amount(&site->young, change);
        return;
    }
    struct cohort *cohort = map_insert(&sites->cohorts, cohort_key(site, born_epoch));
    if (!cohort->changed)
        g_array_append_val(sites->changed_cohorts, cohort->key);
    cohort->changed = true;
    add_amount(&cohort->live, change);
}

void object_site_add(struct object_sites *sites, struct object_site *site, uint64_t bytes)
{
    site->total++;
    object_site_change(sites, site, sites->process->epoch, (struct amount){1, bytes, 0});
}

void object_site_remove(struct object_sites *sites, struct object_site *site, uint32_t born_epoch,
                        struct amount amount)
{
    object_site_change(sites, site, born_epoch,
                       (struct amount){-amount.count, -amount.bytes, -amount.gpu_bytes});
}

void object_site_lies_in(struct object_sites *sites, struct object_site *site, stack_id allocated)
{
    site->block_stack = allocated;
    mark_changed(sites, site);
}

void object_site_ended_at(struct object_site *site, stack_id stack)
{
    if (site->end_lead == 0)
        site->end_stack = stack;
    if (site->end_stack != stack)
        site->end_lead--;
    else if (site->end_lead < UINT32_MAX)
        site->end_lead++;
}

static void store_site(struct object_sites *sites, struct object_site *site, uint32_t snapshot)
{
    struct run *run = sites->process->run;
    const struct amount *live = &site->live;
    sql_put_object_site(run->record, site->id, sites->process->id, site->counts, site->type,
                        stacks_keep(run->stacks, site->stack), site->tag, site->kept, live->count,
                        live->bytes, live->gpu_bytes, site->total, site->peak_count,
                        site->peak_bytes, stacks_keep(run->stacks, site->end_stack), site->late,
                        site->guessed, stacks_keep(run->stacks, site->block_stack));
    if (memcmp(live, &site->stored, sizeof *live) != 0)
        sql_add_object_site_change(run->record, snapshot, site->id, live->count, live->bytes,
                                   live->gpu_bytes);
    site->stored = *live;
    site->changed = false;
}

static void close_epoch(struct object_sites *sites, uint32_t snapshot)
{
    for (guint i = 0; i < sites->in_epoch->len; i++) {
        struct object_site *site = sites->in_epoch->pdata[i];
        if (site->young.count) {
            uint64_t key = cohort_key(site, sites->process->epoch);
            ((struct cohort *)map_insert(&sites->cohorts, key))->live = site->young;
            g_array_append_val(sites->changed_cohorts, key);
        }
        site->young = (struct amount){0};
        site->is_in_epoch = false;
    }
    for (guint i = 0; i < sites->changed_cohorts->len; i++) {
        uint64_t key = g_array_index(sites->changed_cohorts, uint64_t, i);
        struct cohort *cohort = map_insert(&sites->cohorts, key);
        sql_add_object_cohort_change(sites->process->run->record, snapshot, (uint32_t)(key >> 32),
                                     (uint32_t)key, cohort->live.count, cohort->live.bytes,
                                     cohort->live.gpu_bytes);
        cohort->changed = false;
        if (cohort->live.count == 0)
            map_remove(&sites->cohorts, cohort);
    }
    g_ptr_array_set_size(sites->in_epoch, 0);
    g_array_set_size(sites->changed_cohorts, 0);
}

void object_sites_store(struct object_sites *sites, const struct snapshot *snapshot)
{
    for (guint i = 0; i < sites->changed->len; i++)
        store_site(sites, sites->changed->pdata[i], snapshot->id);
    g_ptr_array_set_size(sites->changed, 0);
    if (snapshot->kind != SNAPSHOT_TICK)
        close_epoch(sites, snapshot->id);
}
