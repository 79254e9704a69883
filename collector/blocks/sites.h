/* The counts of one process's blocks, by the stack that allocated them and by their epoch. */
#ifndef COLLECTOR_SITES_H
#define COLLECTOR_SITES_H

#include "base/map.h"
#include "blocks/watcher.h"
#include "state/groups.h"
#include "state/windows.h"

struct block_count {
    int64_t count, bytes;
};

struct site_key {
    stack_id stack;
    enum space space;
    const char *pool, *tag; /* texts of the run */
    bool kept;
    uint8_t allocator; /* a wire_allocator */
};

typedef uint32_t cohort_id;

/* What a live block remembers of its allocation. */
struct birth {
    cohort_id cohort;
    uint16_t window;
};

struct site {
    uint64_t touched; /* equals sites.period while `cohort` is current and both are listed */
    cohort_id cohort;
    stack_id free_stack;
    struct block_count live, total;
    int64_t peak_bytes, short_lived;
    uint64_t seen_peak;
    int64_t bytes_at_peak;    /* at heap peak number `seen_peak`; see site_bytes_at_peak */
    struct group_set *groups; /* NULL for the untagged heap */
    struct trail trail;

    struct site_key key;
    struct site *next_in_list;
    uint32_t id;
    uint64_t frame; /* plus one: the last in which it was touched */
    struct block_count total_before_frame, stored_live;
    int64_t stored_bytes_at_peak;
    bool awaits_snapshot, awaits_row, has_row, keeps_free_stack;
};

/* The blocks that one site allocated in one epoch. */
struct cohort {
    struct site *site;
    struct block_count live, stored_live;
    uint32_t born_epoch;
    bool awaits_snapshot;
};

struct space_usage {
    struct block_count live, total;
    int64_t peak_count, peak_bytes, frame_peak_bytes;
};

struct sites {
    uint64_t period; /* rises with each frame and snapshot */
    uint64_t peak_number;
    struct windows *windows;
    struct cohort *cohorts; /* the data of cohort_array */
    struct space_usage usage[BLOCK_SPACES];
    uint64_t peak_frame;
    uint32_t peak_epoch;

    struct process *process;
    struct map by_key;
    GArray *cohort_array, *unused_cohorts, *changed_cohorts;
    GPtrArray *all, *in_frame, *for_snapshot, *for_row;
    uint64_t stored_peak_number;
    struct block_watcher watcher; /* of the blocks that are counted here */
};

void sites_init(struct sites *sites, struct process *process);
void sites_clear(struct sites *sites);

/* The site lasts as long as `sites`. */
struct site *sites_get(struct sites *sites, struct site_key key);

void sites_store(struct sites *sites, const struct snapshot *snapshot);
void sites_begin_frame(struct sites *sites);

/* Has the site's latest free stored, however many sites there are. */
void sites_keep_free_stack(struct sites *sites, struct site *site);

void sites_touch(struct sites *sites, struct site *site);
void sites_touch_cohort(struct sites *sites, cohort_id cohort);

static inline int64_t site_bytes_at_peak(const struct sites *sites, const struct site *site)
{
    return site->seen_peak == sites->peak_number ? site->bytes_at_peak : site->live.bytes;
}

/* A site that has not changed since the peak still has what it had then, so a peak costs O(1). */
static inline void site_will_change(struct sites *sites, struct site *site)
{
    if (G_UNLIKELY(site->touched != sites->period))
        sites_touch(sites, site);
    site->bytes_at_peak = site_bytes_at_peak(sites, site);
    site->seen_peak = sites->peak_number;
}

static inline void block_count_add(struct block_count *to, struct block_count amount)
{
    /* Sizes come from the program, so sums may wrap. */
    to->count += amount.count;
    to->bytes = (int64_t)((uint64_t)to->bytes + (uint64_t)amount.bytes);
}

static inline struct block_count block_count_negated(struct block_count amount)
{
    return (struct block_count){-amount.count, (int64_t) - (uint64_t)amount.bytes};
}

static inline void sites_note_peak(struct sites *sites, enum space space)
{
    struct space_usage *usage = &sites->usage[space];
    usage->peak_count = MAX(usage->peak_count, usage->live.count);
    if (usage->live.bytes <= usage->frame_peak_bytes)
        return;
    usage->frame_peak_bytes = usage->live.bytes;
    if (usage->live.bytes <= usage->peak_bytes)
        return;
    usage->peak_bytes = usage->live.bytes;
    if (space == SPACE_HEAP) {
        sites->peak_number++;
        sites->peak_frame = sites->process->frame;
        sites->peak_epoch = sites->process->epoch;
    }
}

static inline struct birth sites_allocate(struct sites *sites, enum space space, struct site *site,
                                          struct block_count amount)
{
    site_will_change(sites, site);
    block_count_add(&site->live, amount);
    block_count_add(&site->total, amount);
    site->peak_bytes = MAX(site->peak_bytes, site->live.bytes);
    block_count_add(&sites->cohorts[site->cohort].live, amount);
    block_count_add(&sites->usage[space].live, amount);
    block_count_add(&sites->usage[space].total, amount);
    sites_note_peak(sites, space);
    if (G_UNLIKELY(site->groups))
        group_set_change(site->groups, amount.count, amount.bytes);
    return (struct birth){site->cohort,
                          windows_birth(sites->windows, &site->trail, amount.count, amount.bytes)};
}

static inline struct site *sites_free(struct sites *sites, enum space space, struct birth birth,
                                      struct block_count amount, stack_id stack)
{
    cohort_id id = birth.cohort;
    struct site *site = sites->cohorts[id].site;
    windows_end(sites->windows, &site->trail, birth.window, amount.count, amount.bytes);
    site_will_change(sites, site);
    if (G_UNLIKELY(!sites->cohorts[id].awaits_snapshot))
        sites_touch_cohort(sites, id);
    amount = block_count_negated(amount);
    block_count_add(&site->live, amount);
    block_count_add(&sites->cohorts[id].live, amount);
    block_count_add(&sites->usage[space].live, amount);
    site->free_stack = stack;
    if (G_UNLIKELY(site->groups))
        group_set_change(site->groups, amount.count, amount.bytes);
    return site;
}

#endif
