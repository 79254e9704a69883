/*
 * Sums up the objects of each frame. As a run grows, ever more ordinary frames share a row; unusual
 * ones keep their own.
 */
#include "objects/frames.h"

#include "objects/assets.h"
#include "objects/frames.sql.h"
#include "objects/sites.h"

enum { ROWS_PER_SPAN = 16384, MOST_UNUSUAL_FRAMES = 16384, USUAL_SLACK = 8 };
enum { MAIN_SOURCES = 4, SOURCES_OF_UNUSUAL = 64 };

struct flow {
    uint64_t count, bytes, keyed;
};

struct frame_sum {
    uint64_t first, last;
    struct flow flows[FRAME_ACTIONS];
    uint64_t live_count, live_bytes, peak_bytes;
    bool is_used;
};

struct source {
    enum frame_action action;
    stack_id stack;
    const char *type;
    struct asset *asset; /* while they all had the same */
    uint64_t count, bytes, key;
};

struct source_index {
    uint64_t key;
    guint position; /* plus one */
};

struct object_frames {
    struct objects *objects;
    struct frame_sum current, shared;
    uint64_t live_count, live_bytes;
    struct map source_indexes;
    GArray *sources;
    uint64_t span, rows_at_span, unusual, busiest;
    double usual;
};

struct object_frames *object_frames_new(struct objects *objects)
{
    struct object_frames *frames = g_new(struct object_frames, 1);
    *frames = (struct object_frames){.objects = objects,
                                     .source_indexes = MAP_OF(struct source_index),
                                     .sources = g_array_new(false, false, sizeof(struct source)),
                                     .span = 1};
    return frames;
}

void object_frames_free(struct object_frames *frames)
{
    map_clear(&frames->source_indexes);
    g_array_unref(frames->sources);
    g_free(frames);
}

static void write_sum(struct object_frames *frames, struct frame_sum *sum)
{
    if (!sum->is_used)
        return;
    const struct flow *in = &sum->flows[FRAME_CREATE], *out = &sum->flows[FRAME_DESTROY];
    sql_add_object_frame(frames->objects->run->record, frames->objects->process->id, sum->first,
                         sum->last - sum->first + 1, in->count, in->bytes, in->keyed, out->count,
                         out->bytes, out->keyed, sum->live_count, sum->live_bytes, sum->peak_bytes);
    *sum = (struct frame_sum){0};
    if (++frames->rows_at_span == ROWS_PER_SPAN) {
        frames->rows_at_span = 0;
        frames->span *= 8;
    }
}

static int by_count(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return (a->count < b->count) - (a->count > b->count);
}

static void write_sources(struct object_frames *frames, unsigned most)
{
    const struct objects *objects = frames->objects;
    unsigned written[FRAME_ACTIONS] = {0};
    g_array_sort(frames->sources, by_count);
    for (guint i = 0; i < frames->sources->len; i++) {
        const struct source *source = &g_array_index(frames->sources, struct source, i);
        if (written[source->action]++ < most)
            sql_add_object_frame_source(objects->run->record, objects->process->id,
                                        frames->current.first, source->action,
                                        kept_stack(objects, source->stack), source->type,
                                        source->count, source->bytes, asset_key(source->asset));
    }
}

static void forget_sources(struct object_frames *frames)
{
    for (guint i = 0; i < frames->sources->len; i++) {
        const struct source *source = &g_array_index(frames->sources, struct source, i);
        named_remove(&frames->source_indexes, source->key);
        asset_unuse(frames->objects->assets, source->asset);
    }
    g_array_set_size(frames->sources, 0);
}

static bool judge_unusual(struct object_frames *frames)
{
    const struct flow *flows = frames->current.flows;
    uint64_t count = MAX(flows[FRAME_CREATE].count, flows[FRAME_DESTROY].count);
    bool is_unusual = (double)count > 2 * frames->usual + USUAL_SLACK &&
                      (frames->unusual < MOST_UNUSUAL_FRAMES || count > frames->busiest);
    /* Start-up and loading must not hide the unusual frames that follow them. */
    frames->usual += (MIN((double)count, 2 * frames->usual + USUAL_SLACK) - frames->usual) / 64;
    frames->busiest = MAX(frames->busiest, count);
    frames->unusual += is_unusual;
    return is_unusual;
}

static void share_row(struct object_frames *frames)
{
    struct frame_sum *shared = &frames->shared, sum = frames->current;
    if (shared->is_used && sum.last - shared->first >= frames->span)
        write_sum(frames, shared);
    if (shared->is_used) {
        sum.first = shared->first;
        sum.peak_bytes = MAX(sum.peak_bytes, shared->peak_bytes);
        for (int i = 0; i < FRAME_ACTIONS; i++) {
            sum.flows[i].count += shared->flows[i].count;
            sum.flows[i].bytes += shared->flows[i].bytes;
            sum.flows[i].keyed += shared->flows[i].keyed;
        }
    }
    *shared = sum;
}

static void close_frame(struct object_frames *frames)
{
    if (!frames->current.is_used)
        return;
    frames->current.live_count = frames->live_count;
    frames->current.live_bytes = frames->live_bytes;
    bool is_unusual = judge_unusual(frames);
    if (is_unusual || frames->span == 1) {
        write_sum(frames, &frames->shared);
        write_sources(frames, is_unusual ? SOURCES_OF_UNUSUAL : MAIN_SOURCES);
        write_sum(frames, &frames->current);
    } else {
        share_row(frames);
    }
    forget_sources(frames);
    frames->current = (struct frame_sum){0};
}

static struct frame_sum *current_frame(struct object_frames *frames)
{
    uint64_t number = frames->objects->process->frame;
    if (!frames->current.is_used || frames->current.first != number) {
        close_frame(frames);
        frames->current =
            (struct frame_sum){number, number, .peak_bytes = frames->live_bytes, .is_used = true};
    }
    return &frames->current;
}

static uint64_t source_key(enum frame_action action, const struct object *object, stack_id stack)
{
    return key_of_two((uintptr_t)object->site->type, (uint64_t)stack << 1 | action);
}

static void count_source(struct object_frames *frames, enum frame_action action,
                         const struct object *object, stack_id stack)
{
    uint64_t key = source_key(action, object, stack);
    struct source_index *index = map_insert(&frames->source_indexes, key);
    if (!index->position) {
        struct source first = {action, stack, object->site->type, asset_share(object->extra->asset),
                               .key = key};
        index->position = g_array_append_val(frames->sources, first)->len;
    }
    struct source *source = &g_array_index(frames->sources, struct source, index->position - 1);
    source->count++;
    source->bytes += object->bytes + object->extra->gpu_bytes;
    if (source->asset != object->extra->asset)
        asset_unuse(frames->objects->assets, g_steal_pointer(&source->asset));
}

void object_frames_count(struct object_frames *frames, enum frame_action action,
                         const struct object *object, stack_id stack)
{
    struct frame_sum *sum = current_frame(frames);
    uint64_t bytes = object->bytes + object->extra->gpu_bytes;
    sum->flows[action].count++;
    sum->flows[action].bytes += bytes;
    sum->flows[action].keyed += object->extra->asset != NULL;
    frames->live_count += action == FRAME_CREATE ? 1 : -1;
    frames->live_bytes += action == FRAME_CREATE ? bytes : -bytes;
    sum->peak_bytes = MAX(sum->peak_bytes, frames->live_bytes);
    count_source(frames, action, object, stack);
}

void object_frames_resize(struct object_frames *frames, const struct object *object,
                          uint64_t change)
{
    struct frame_sum *sum = current_frame(frames);
    frames->live_bytes += change;
    sum->peak_bytes = MAX(sum->peak_bytes, frames->live_bytes);
    if ((int64_t)change < 0)
        return;
    sum->flows[FRAME_CREATE].bytes += change;
    const struct source_index *index =
        map_find(&frames->source_indexes, source_key(FRAME_CREATE, object, object->site->stack));
    if (index && object->born_frame == sum->first)
        g_array_index(frames->sources, struct source, index->position - 1).bytes += change;
}

void object_frames_store(struct object_frames *frames, const struct snapshot *snapshot)
{
    if (snapshot->kind == SNAPSHOT_END || frames->current.first != frames->objects->process->frame)
        close_frame(frames);
    if (snapshot->kind == SNAPSHOT_END)
        write_sum(frames, &frames->shared);
}
