/* As a run grows, ever more ordinary frames share a row; unusual ones keep their own. */
#include "blocks/frames.h"

#include "blocks/frames.sql.h"

enum {
    ROWS_PER_SPAN = 65536,
    SPAN_GROWTH = 16,
    MOST_UNUSUAL_FRAMES = 16384,
    WORST_FRAMES = 16,
    MAIN_SOURCES = 32,
};

struct frame_sum {
    int64_t first, frames, ended_ns;
    bool loading;
    struct block_count heap, pool;
    int64_t most_allocations, heap_bytes, peak_heap_bytes;
};

/* What frames are like by one measure, outside start-up and loading. */
struct habit {
    double usual, slack;
    double worst[WORST_FRAMES]; /* ascending */
};

struct block_frames {
    struct sites *sites;
    struct block_count heap_before, pool_before;
    struct frame_sum shared;
    struct habit heap_counts, pool_counts, bytes;
    int64_t span, rows_at_span, unusual_frames;
};

struct block_frames *block_frames_new(struct sites *sites)
{
    struct block_frames *frames = g_new(struct block_frames, 1);
    *frames = (struct block_frames){.sites = sites,
                                    .heap_counts.slack = 8,
                                    .pool_counts.slack = 8,
                                    .bytes.slack = 65536,
                                    .span = 1};
    return frames;
}

void block_frames_free(struct block_frames *frames)
{
    g_free(frames);
}

void block_frames_store(struct block_frames *frames)
{
    struct frame_sum *sum = &frames->shared;
    const struct process *process = frames->sites->process;
    if (!sum->frames)
        return;
    sql_add_frame(process->run->record, process->id, sum->first, sum->frames, sum->ended_ns,
                  sum->loading, sum->heap.count, sum->heap.bytes, sum->most_allocations,
                  sum->pool.count, sum->pool.bytes, sum->heap_bytes, sum->peak_heap_bytes);
    *sum = (struct frame_sum){0};
    if (++frames->rows_at_span == ROWS_PER_SPAN) {
        frames->rows_at_span = 0;
        frames->span *= SPAN_GROWTH;
    }
}

static struct block_count since(struct block_count now, struct block_count before)
{
    block_count_add(&now, block_count_negated(before));
    return now;
}

static struct block_count allocated_in_frame(const struct site *site)
{
    return space_is_mapped(site->key.space) ? (struct block_count){0}
                                            : since(site->total, site->total_before_frame);
}

static int larger_first(const void *left, const void *right, void *by_bytes)
{
    struct block_count a = allocated_in_frame(*(struct site *const *)left);
    struct block_count b = allocated_in_frame(*(struct site *const *)right);
    return *(bool *)by_bytes ? (a.bytes < b.bytes) - (a.bytes > b.bytes)
                             : (a.count < b.count) - (a.count > b.count);
}

static void store_sources(struct sites *sites, bool by_bytes)
{
    const struct process *process = sites->process;
    g_ptr_array_sort_with_data(sites->in_frame, larger_first, &by_bytes);
    for (guint i = 0; i < MIN(sites->in_frame->len, MAIN_SOURCES); i++) {
        const struct site *site = sites->in_frame->pdata[i];
        struct block_count amount = allocated_in_frame(site);
        if (amount.count)
            sql_add_frame_source(process->run->record, process->id, process->frame, site->id,
                                 amount.count, amount.bytes);
    }
}

enum standing { ORDINARY, UNUSUAL, AMONG_THE_WORST };

static enum standing learn(struct habit *habit, double value)
{
    double bound = 2 * habit->usual + habit->slack;
    /* Clipped, so that a burst does not hide the next. */
    habit->usual += (MIN(value, bound) - habit->usual) / 8;
    if (value <= habit->worst[0] * 1.01)
        return value > bound ? UNUSUAL : ORDINARY;
    size_t place = 0;
    for (; place + 1 < WORST_FRAMES && habit->worst[place + 1] < value; place++)
        habit->worst[place] = habit->worst[place + 1];
    habit->worst[place] = value;
    return AMONG_THE_WORST;
}

static bool stands_out(struct block_frames *frames, struct block_count heap,
                       struct block_count pools, bool was_loading)
{
    enum standing standing = heap.count || pools.count ? UNUSUAL : ORDINARY;
    if (!was_loading && frames->sites->process->frame > 0) {
        enum standing by_heap = learn(&frames->heap_counts, (double)heap.count);
        enum standing by_pools = learn(&frames->pool_counts, (double)pools.count);
        enum standing by_bytes = learn(&frames->bytes, (double)heap.bytes + (double)pools.bytes);
        standing = MAX(MAX(by_heap, by_pools), by_bytes);
    }
    /* Loading frames may use only half of the allowance. */
    int64_t allowance = was_loading ? MOST_UNUSUAL_FRAMES / 2 : MOST_UNUSUAL_FRAMES;
    if (standing != UNUSUAL || frames->unusual_frames >= allowance)
        return standing == AMONG_THE_WORST;
    frames->unusual_frames++;
    return true;
}

void block_frames_end(struct block_frames *frames, int64_t time_ns, bool was_loading)
{
    struct sites *sites = frames->sites;
    const struct space_usage *heap = &sites->usage[SPACE_HEAP], *pool = &sites->usage[SPACE_POOL];
    struct block_count from_heap = since(heap->total, frames->heap_before);
    struct block_count from_pools = since(pool->total, frames->pool_before);
    frames->heap_before = heap->total;
    frames->pool_before = pool->total;

    struct frame_sum *sum = &frames->shared;
    bool has_own_row = stands_out(frames, from_heap, from_pools, was_loading);
    if (has_own_row || sum->loading != was_loading)
        block_frames_store(frames);
    if (has_own_row) {
        store_sources(sites, false);
        if (sites->in_frame->len > MAIN_SOURCES)
            store_sources(sites, true);
    }
    if (sum->frames++ == 0)
        sum->first = (int64_t)sites->process->frame;
    sum->ended_ns = time_ns;
    sum->loading = was_loading;
    block_count_add(&sum->heap, from_heap);
    block_count_add(&sum->pool, from_pools);
    sum->most_allocations = MAX(sum->most_allocations, from_heap.count);
    sum->heap_bytes = heap->live.bytes;
    sum->peak_heap_bytes = MAX(sum->peak_heap_bytes, heap->frame_peak_bytes);
    if (has_own_row || sum->frames >= frames->span)
        block_frames_store(frames);
    sites_begin_frame(sites);
}
