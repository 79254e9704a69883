/* Runs the search along every timeline, and says what the record can and cannot show. */
#include "finders/stairs/stairs.h"

void stair_free(void *data)
{
    struct stair *stair = data;
    g_ptr_array_unref(stair->sources);
    g_ptr_array_unref(stair->followers);
    staircase_free(stair->staircase);
    g_free(stair);
}

void stairs_free(struct stairs *stairs)
{
    g_ptr_array_unref(stairs->all);
    g_ptr_array_unref(stairs->sources);
    g_ptr_array_unref(stairs->timelines);
    g_free(stairs);
}

bool stairs_can_judge(const struct context *context, const struct timeline *timeline)
{
    double needed = timeline_has_cycles(timeline)
                        ? context_threshold(context, THRESHOLD_STAIRS_MIN_STEPS) + 1
                        : context_threshold(context, THRESHOLD_STAIRS_MIN_WINDOWS);
    return timeline->waypoints->len >= MAX(needed, 2);
}

bool stairs_were_judged(const struct context *context, const struct stairs *stairs)
{
    const struct process_info *largest = context_largest_process(context);
    EACH_POINTER (const struct timeline, timeline, stairs->timelines)
        if (stairs_can_judge(context, timeline) &&
            (timeline->has_marks || (largest && timeline->process == largest->id)))
            return true;
    return false;
}

static bool is_sampled(const struct context *context, enum matter matter)
{
    return matter_is_block(matter) ? matter == MATTER_HEAP && context->heap_sample_bytes > 0
                                   : context->object_sample < 1;
}

/* A line that freed nothing before its peak also kept the little that came after the last mark. */
static void count_last_step(struct stair *stair)
{
    struct amount all = {0}, *kept = &stair->staircase->kept;
    EACH_POINTER (const struct stair_source, source, stair->sources) {
        if (!source->had_all_at_once)
            return;
        amount_add(&all, (struct amount){source->total_count, source->peak_bytes, 0}, 1);
    }
    struct amount start_up = stair->staircase->start_up;
    amount_add(&all, (struct amount){start_up.count, amount_size(start_up), 0}, -1);
    if (kept->count <= 0 || all.count <= kept->count || all.count - kept->count > kept->count / 3)
        return;
    all.gpu_bytes = MIN(all.bytes, wrapping_sum(0, kept->gpu_bytes / kept->count, all.count));
    all.bytes -= all.gpu_bytes;
    *kept = all;
}

static int largest_first(const void *left, const void *right)
{
    const struct stair *a = *(struct stair *const *)left, *b = *(struct stair *const *)right;
    return amount_compare(b->staircase->kept, a->staircase->kept);
}

static double regularity(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    return (double)staircase->steps / (staircase->judged - staircase->verdict.began + 1);
}

/* Time is the last resort, since it differs from run to run. */
static int rank_of(const struct timeline *timeline)
{
    return timeline_has_cycles(timeline) ? 2 : timeline->clock <= WINDOWS_BY_FRAMES;
}

static int most_telling_first(const void *left, const void *right)
{
    const struct stair *a = *(struct stair *const *)left, *b = *(struct stair *const *)right;
    /* Of nested cycles, the one with a step each time is the one in which the mistake is made. */
    int by_regularity = ORDER(regularity(b), regularity(a));
    int by_length = ORDER(b->timeline->length, a->timeline->length);
    return ORDER(b->strength, a->strength) ?: ORDER(rank_of(b->timeline), rank_of(a->timeline)) ?: by_regularity ?: by_length;
}

/* What grows in the cycles of one name grows in those of the others too. */
static void keep_best_of_each(GPtrArray *found, GPtrArray *best)
{
    g_autoptr(GHashTable) timelines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(found, most_telling_first);
    EACH_POINTER (struct stair, stair, found) {
        const struct stair_source *source = stair_source(stair);
        char *key = g_strdup_printf("%u %d %p %p", stair->timeline->process, source->matter,
                                    (void *)stair->site, (void *)source->type);
        const struct timeline *first = g_hash_table_lookup(timelines, key) ?: stair->timeline;
        g_hash_table_insert(timelines, key, (void *)first);
        if (first == stair->timeline)
            g_ptr_array_add(best, stair);
        else
            stair_free(stair);
    }
}

struct stairs *stairs_find_along(struct context *context, GPtrArray *timelines, source_loader *load)
{
    struct stairs *stairs = g_new(struct stairs, 1);
    *stairs = (struct stairs){timelines,
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                              g_ptr_array_new_with_free_func(stair_free)};
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    EACH_POINTER (const struct timeline, timeline, stairs->timelines) {
        if (!stairs_can_judge(context, timeline))
            continue;
        g_autoptr(GPtrArray) sources = load(context, timeline);
        unsigned before = found->len;
        stairs_search(context, timeline, sources, found);
        stairs_judge_storage(context, sources, found, before);
        if (timeline_is_guessed(timeline))
            stairs_mark_filling(timeline, sources, found, before);
        if (found->len > before)
            g_ptr_array_add(stairs->sources, g_steal_pointer(&sources));
    }
    EACH_POINTER (struct stair, stair, found) {
        count_last_step(stair);
        if (!stair->timeline->has_marks || is_sampled(context, stair_source(stair)->matter))
            stair->strength = STRENGTH_WEAK;
    }
    keep_best_of_each(found, stairs->all);
    g_ptr_array_sort(stairs->all, largest_first);
    stairs_fold(context, stairs->all);
    for (unsigned i = stairs->all->len; i-- > 0;)
        if (((const struct stair *)stairs->all->pdata[i])->is_filling)
            g_ptr_array_remove_index(stairs->all, i);
    return stairs;
}

struct stairs *stairs_find(struct context *context)
{
    return stairs_find_along(context, timelines_load(context), sources_load);
}

char *stairs_limitation(const struct context *context, const struct stairs *stairs)
{
    const struct timeline *longest = NULL;
    EACH_POINTER (const struct timeline, timeline, stairs->timelines)
        if (timeline->has_marks && (!longest || timeline->length > longest->length))
            longest = timeline;
    double equal = context_threshold(context, THRESHOLD_STAIRS_MIN_EQUAL_CYCLES);
    double uneven = context_threshold(context, THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES);
    if (!longest)
        return g_strdup_printf("the run has no cycle marks; call track_cycle each time it is back "
                               "in the same state, %.0f times or more",
                               equal);
    if (longest->waypoints->len < equal) {
        g_autofree char *cycles = timeline_describe(longest);
        return g_strdup_printf("the run has only %s; %.0f of one name are needed to be sure of "
                               "equal steps, and %.0f for uneven ones",
                               cycles, equal, uneven);
    }
    if (is_sampled(context, MATTER_HEAP) || is_sampled(context, MATTER_OBJECTS))
        return g_strdup("the run was sampled, so small steps are missed and none is certain");
    return NULL;
}
