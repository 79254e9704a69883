/*
 * A container's own storage grows in leaps, so its last leap says little about whether it is still
 * being filled. Its contents do: the length of a vector in the heap snapshots, or else the elements
 * that are allocated next to it.
 */
#include "finders/stairs/stairs.h"

#include "finders/stairs/storage.sql.h"

/* Each storage is compared with every source. */
enum { MOST_STORAGES = 64 };

/* Chosen: elements are more than a few, and by the last leap still rose by so much. */
enum { FEWEST_ELEMENTS = 4, FEWEST_LENGTHS = 5 };
static const double LEAST_RISE = 1.2;

/* Chosen: the share of its earlier pace at which an unevenly filled vector goes on, or has stopped.
 */
static const double SURE_PACE = 0.6, STOPPED_PACE = 0.35;

enum contents { CONTENTS_UNKNOWN, CONTENTS_BOUNDED, CONTENTS_GROW, CONTENTS_SURELY_GROW };

struct length {
    int64_t snapshot;
    unsigned cycle;
    bool is_at_mark;
    int64_t bytes;
};

static bool has_source(const struct stair *stair, int64_t id)
{
    EACH_POINTER (const struct stair_source, source, stair->sources)
        if (source->id == id)
            return true;
    return false;
}

static GArray *load_buffers(struct context *context, const struct timeline *timeline)
{
    GArray *buffers = g_array_new(FALSE, FALSE, sizeof(struct buffers_row));
    EACH_ROW (row, sql_buffers(context->record, timeline->process))
        g_array_append_vals(buffers, row, 1);
    return buffers;
}

/* At the timeline's own marks, and at the exit. Empty unless it is a vector. */
static GArray *lengths_of(const struct stair *stair, const GArray *buffers)
{
    GArray *lengths = g_array_new(FALSE, FALSE, sizeof(struct length));
    bool is_vector = false;
    EACH (const struct buffers_row, row, buffers) {
        unsigned cycle = timeline_index(stair->timeline, row->epoch);
        int64_t epoch = timeline_waypoint(stair->timeline, cycle)->epoch;
        if ((row->is_at_mark ? row->epoch != epoch : row->epoch <= epoch) ||
            !has_source(stair, row->site))
            continue;
        if (!lengths->len ||
            g_array_index(lengths, struct length, lengths->len - 1).snapshot != row->snapshot)
            g_array_append_vals(lengths, &(struct length){row->snapshot, cycle, row->is_at_mark, 0},
                                1);
        g_array_index(lengths, struct length, lengths->len - 1).bytes +=
            row->bytes - row->spare_bytes;
        is_vector |= row->spare_bytes > 0;
    }
    return g_array_set_size(lengths, is_vector ? lengths->len : 0);
}

static double pace_between(const struct length *from, const struct length *to)
{
    return (double)(to->bytes - from->bytes) / MAX(to->cycle - from->cycle, 1);
}

static bool is_even(const struct length *first, const struct length *last)
{
    for (const struct length *each = first + 1; each < last; each++)
        if (pace_between(each, each + 1) != pace_between(first, first + 1))
            return false;
    return true;
}

/* A bounded queue wanders once it has filled, and its last two lengths may rise by chance. */
static bool has_fallen(const struct length *first, const struct length *last)
{
    unsigned warm_up = last->cycle / 4;
    for (const struct length *each = first; each < last; each++)
        if (each[1].cycle > warm_up && each[1].bytes < each->bytes)
            return true;
    return false;
}

/* Compares the pace between the last two snapshots at marks with that before them. */
static enum contents judge_lengths(const struct stair *stair, const GArray *lengths)
{
    unsigned at_marks = 0, cycles = stair->staircase->cycles;
    while (at_marks < lengths->len && g_array_index(lengths, struct length, at_marks).is_at_mark)
        at_marks++;
    if (at_marks < FEWEST_LENGTHS)
        return CONTENTS_UNKNOWN;
    /* Under --scan marks the last two are only a cycle apart. */
    const struct length *first = &g_array_index(lengths, struct length, 0);
    const struct length *last = first + at_marks - 1, *before = last - 1;
    while (before > first + 2 && before->cycle > last->cycle - last->cycle / 5)
        before--;
    /* A teardown may have emptied it by the exit. */
    const struct length *end =
        at_marks < lengths->len && last[1].bytes >= last->bytes && last->cycle < cycles ? last + 1
                                                                                        : last;
    double usual = pace_between(first, before), recent = pace_between(before, last);
    bool was_even = usual > 0 && is_even(first, before);
    bool has_stalled = end > last && end->bytes == last->bytes;
    if (recent <= STOPPED_PACE * usual || (was_even && (recent < usual || has_stalled)))
        return CONTENTS_BOUNDED;
    if (end->cycle < cycles - cycles / 6)
        return CONTENTS_UNKNOWN;
    /* Only a rise since the last mark's snapshot tells an uneven pace from one that has stopped. */
    bool is_sure = was_even || (recent >= SURE_PACE * usual && end > last && !has_stalled &&
                                !has_fallen(first, last));
    return is_sure ? CONTENTS_SURELY_GROW : has_stalled ? CONTENTS_UNKNOWN : CONTENTS_GROW;
}

static unsigned last_leap(const struct staircase *staircase)
{
    unsigned cycle = staircase->cycles;
    while (cycle > 2 && staircase->live[cycle].bytes <= staircase->live[cycle - 1].bytes)
        cycle--;
    return cycle;
}

static int64_t most_until(const int64_t *changes, unsigned last)
{
    int64_t most = 0, live = 0;
    for (unsigned cycle = 1; cycle <= last; cycle++)
        most = MAX(most, live += changes[cycle]);
    return most;
}

/* Whether the source's things were still multiplying when the storage was last enlarged. */
static bool has_filled(const struct stair_source *source, const struct staircase *storage)
{
    g_autofree int64_t *counts = g_new0(int64_t, storage->cycles + 1);
    EACH (const struct change, change, source->changes)
        counts[change->seen] += change->amount.count;
    unsigned leap = last_leap(storage);
    int64_t most = most_until(counts, leap);
    return most >= FEWEST_ELEMENTS &&
           (double)most >= LEAST_RISE * (double)most_until(counts, MAX(leap * 2 / 5, 1));
}

/* The nearest elements decide. `stairs` gives the stair of each source that is in one. */
static enum contents judge_elements(struct context *context, const struct stair *storage,
                                    const GPtrArray *sources, GHashTable *stairs)
{
    enum contents contents = CONTENTS_UNKNOWN;
    unsigned nearest = STAIR_FAR;
    EACH_POINTER (const struct stair_source, source, sources) {
        const struct stair *own = g_hash_table_lookup(stairs, source);
        if (source->matter != MATTER_HEAP || (own && stair_is_swelling(own)) ||
            source->changes->len < FEWEST_ELEMENTS || !has_filled(source, storage->staircase))
            continue;
        unsigned distance = stair_distance_to(context, storage, source);
        if (distance < nearest || (distance == nearest && contents && own))
            contents = own ? CONTENTS_GROW : CONTENTS_BOUNDED;
        nearest = MIN(nearest, distance);
    }
    return contents;
}

static bool is_storage_in_doubt(const struct stair *stair)
{
    return stair_source(stair)->matter == MATTER_HEAP && stair_is_swelling(stair) &&
           (stair->strength == STRENGTH_WEAK || stair->staircase->verdict.shape == STEPS_DOUBLING);
}

void stairs_judge_storage(struct context *context, const GPtrArray *sources, GPtrArray *found,
                          unsigned first)
{
    g_autoptr(GHashTable) stairs = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) storages = g_ptr_array_new();
    for (unsigned i = first; i < found->len; i++) {
        struct stair *stair = found->pdata[i];
        EACH_POINTER (struct stair_source, source, stair->sources)
            g_hash_table_insert(stairs, source, stair);
        if (is_storage_in_doubt(stair) && storages->len < MOST_STORAGES)
            g_ptr_array_add(storages, stair);
    }
    g_autoptr(GArray) buffers = NULL;
    g_autoptr(GPtrArray) bounded = g_ptr_array_new();
    EACH_POINTER (struct stair, stair, storages) {
        if (!buffers)
            buffers = load_buffers(context, stair->timeline);
        g_autoptr(GArray) lengths = lengths_of(stair, buffers);
        enum contents contents =
            stair->timeline->has_marks ? judge_lengths(stair, lengths) : CONTENTS_UNKNOWN;
        contents = contents ?: judge_elements(context, stair, sources, stairs);
        if (contents == CONTENTS_BOUNDED)
            g_ptr_array_add(bounded, stair);
        if (contents == CONTENTS_SURELY_GROW &&
            stair->staircase->cycles >=
                context_threshold(context, THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES))
            stair->strength = stair->staircase->verdict.strength = STRENGTH_STRONG;
    }
    EACH_POINTER (struct stair, stair, bounded) {
        g_ptr_array_remove(found, stair);
        stair_free(stair);
    }
}
