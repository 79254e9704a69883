/*
 * Counts takes in each frame, with what tells a storm from a crowd that spawns: are they given
 * back, or repeated?
 */
#include "objects/take_rates.h"

#include "objects/asset_state.h"
#include "objects/take_rates.sql.h"

enum { BUSY_TAKES = 8, NOTABLE_TAKES = 256, MOST_RATES = 400000 };

struct high_mark {
    uint64_t takes, frame;
};

struct frame_run {
    struct high_mark most;
    uint64_t frames, takes;
};

/* The few rates that were ever busy. */
struct busy_rate {
    struct high_mark most, brief, latest;
    struct frame_run run, heaviest_run;
    uint64_t frames, releases_after_latest;
};

struct take_rate {
    uint64_t key; /* the asset's id, then the stack */
    const struct asset_totals *asset;
    struct busy_rate *busy;
    uint64_t takes, frame, count, releases_before;
    bool changed;
};

struct take_rates {
    struct process *process;
    struct map all;
    GHashTable *stacks;
    uint64_t busy_frame;
    GArray *busy, *changed; /* keys */
};

struct take_rates *take_rates_new(struct process *process)
{
    struct take_rates *rates = g_new(struct take_rates, 1);
    *rates = (struct take_rates){.process = process,
                                 .all = MAP_OF(struct take_rate),
                                 .stacks = g_hash_table_new(NULL, NULL),
                                 .busy = g_array_new(false, false, sizeof(uint64_t)),
                                 .changed = g_array_new(false, false, sizeof(uint64_t))};
    return rates;
}

void take_rates_free(struct take_rates *rates)
{
    MAP_EACH (struct take_rate, rate, &rates->all)
        g_free(rate->busy);
    map_clear(&rates->all);
    g_hash_table_destroy(rates->stacks);
    g_array_unref(rates->busy);
    g_array_unref(rates->changed);
    g_free(rates);
}

static void change(struct take_rates *rates, struct take_rate *rate)
{
    if (!rate->changed)
        g_array_append_val(rates->changed, rate->key);
    rate->changed = true;
}

/* On a tie the later frame wins, so that steady stacks name the same one. */
static void raise_mark(struct high_mark *mark, struct high_mark now)
{
    if (now.takes >= mark->takes)
        *mark = now;
}

static void settle(struct take_rate *rate)
{
    struct busy_rate *busy = rate->busy = rate->busy ?: g_new0(struct busy_rate, 1);
    struct high_mark now = {rate->count, rate->frame}, before = busy->latest;
    busy->latest = now;
    busy->frames++;
    raise_mark(&busy->most, now);

    if (before.frame + 1 != now.frame || now.takes > 2 * before.takes ||
        before.takes > 2 * now.takes)
        busy->run = (struct frame_run){0};
    /* A frame may begin by giving back what the one before it took. */
    uint64_t releases = busy->run.frames ? busy->releases_after_latest : rate->releases_before;
    busy->releases_after_latest = rate->asset->releases;
    if (2 * (rate->asset->releases - releases) >= now.takes)
        raise_mark(&busy->brief, now);
    raise_mark(&busy->run.most, now);
    busy->run.takes += now.takes;
    if (++busy->run.frames > 1 && busy->run.takes > busy->heaviest_run.takes)
        busy->heaviest_run = busy->run;
}

void take_rates_settle(struct take_rates *rates)
{
    if (rates->busy_frame == rates->process->frame)
        return;
    rates->busy_frame = rates->process->frame;
    for (guint i = 0; i < rates->busy->len; i++) {
        struct take_rate *rate = map_find(&rates->all, g_array_index(rates->busy, uint64_t, i));
        settle(rate);
        change(rates, rate);
    }
    g_array_set_size(rates->busy, 0);
}

void take_rates_count(struct take_rates *rates, const struct asset_totals *asset, stack_id stack)
{
    const struct process *process = rates->process;
    take_rates_settle(rates);
    uint64_t key = (uint64_t)asset->id << 32 | stack;
    struct take_rate *rate =
        rates->all.count < MOST_RATES ? map_insert(&rates->all, key) : map_find(&rates->all, key);
    if (!rate)
        return;
    rate->asset = asset;
    if (++rate->takes == 1 && rates->all.count == MOST_RATES)
        run_note(process->run, process->id,
                 "Acquire storms were sought only among the first %d pairs of a key and a stack.",
                 MOST_RATES);
    bool is_new_stack =
        rate->takes == 1 && g_hash_table_add(rates->stacks, GUINT_TO_POINTER(stack));
    if (is_new_stack || rate->takes % NOTABLE_TAKES == 0)
        change(rates, rate);
    if (process->frame == 0 || process->loading)
        return;
    if (rate->frame != process->frame) {
        rate->frame = process->frame;
        rate->count = 0;
        rate->releases_before = asset->releases;
    }
    if (++rate->count == BUSY_TAKES)
        g_array_append_val(rates->busy, key);
}

void take_rates_store(struct take_rates *rates)
{
    static const struct busy_rate never;
    const struct run *run = rates->process->run;
    take_rates_settle(rates);
    for (guint i = 0; i < rates->changed->len; i++) {
        struct take_rate *rate = map_find(&rates->all, g_array_index(rates->changed, uint64_t, i));
        const struct busy_rate *busy = rate->busy ?: &never;
        const struct frame_run *heaviest = &busy->heaviest_run;
        sql_put_take_rate(run->record, rate->asset->id,
                          stacks_keep(run->stacks, (stack_id)rate->key), busy->most.takes,
                          busy->most.frame, busy->brief.takes, busy->brief.frame,
                          heaviest->most.takes, heaviest->most.frame, heaviest->frames,
                          busy->frames, rate->takes);
        rate->changed = false;
    }
    g_array_set_size(rates->changed, 0);
}
