/* Goes breadth first from the objects of each cause, past none that is kept on purpose. */
#include "analyses/holdings/pins.h"

#include "analyses/holdings/reach.h"

/* Causes may pin the same things. Once that has cost a pass over the graph, the first has them. */
enum { LEAST_BUDGET = 1000000 };

struct pinning {
    const struct holdings *holdings;
    const bool *is_kept;
    uint32_t *object_stamps, *source_stamps; /* 1 + the latest cause that met each */
    uint32_t *pinned_at;                     /* for each source, its place in that cause's list */
    uint32_t stamp;
    int64_t budget;
};

static void note_hold(struct pinning *pinning, struct cause *cause, uint32_t source, uint32_t place)
{
    if (source != NO_INDEX && pinning->source_stamps[source] != pinning->stamp) {
        pinning->source_stamps[source] = pinning->stamp;
        g_hash_table_add(cause->sources, GUINT_TO_POINTER(source));
    }
    if (place)
        g_hash_table_add(cause->places, GUINT_TO_POINTER(place));
}

static void note_object(struct pinning *pinning, struct cause *cause, uint32_t index,
                        bool is_direct)
{
    const struct tracked *object = object_at(pinning->holdings, index);
    /* One that was destroyed by force had been kept until then. */
    if (!object->is_alive && !is_direct)
        return;
    if (pinning->source_stamps[object->source] != pinning->stamp) {
        pinning->source_stamps[object->source] = pinning->stamp;
        pinning->pinned_at[object->source] = cause->pinned->len;
        struct pinned first = {object->source, index, 0, 0};
        g_array_append_val(cause->pinned, first);
    }
    struct pinned *pinned =
        &g_array_index(cause->pinned, struct pinned, pinning->pinned_at[object->source]);
    pinned->count++;
    int64_t bytes = MIN(object->bytes, INT64_MAX / 2 - cause->bytes);
    pinned->bytes += bytes;
    cause->bytes += bytes;
}

static int largest_first(const void *left, const void *right)
{
    const struct pinned *a = left, *b = right;
    return ORDER(b->bytes, a->bytes) ?: ORDER(b->count, a->count);
}

static void follow_pins(struct pinning *pinning, struct cause *cause)
{
    const struct holdings *holdings = pinning->holdings;
    uint32_t *stamps = pinning->object_stamps;
    pinning->stamp++;
    for (unsigned i = 0; i < cause->holds->len; i++) {
        const struct hold *hold = hold_at(holdings, g_array_index(cause->holds, uint32_t, i));
        note_hold(pinning, cause, hold->source, hold->place);
    }
    g_autoptr(GArray) queue = g_array_copy(cause->objects);
    for (unsigned i = 0; i < queue->len; i++)
        stamps[g_array_index(queue, uint32_t, i)] = pinning->stamp;
    for (unsigned next = 0; next < queue->len; next++) {
        uint32_t holder = g_array_index(queue, uint32_t, next);
        reach_fetch_ahead(holdings, queue, next);
        if (next + FETCH_AHEAD < queue->len) {
            const struct tracked *coming =
                object_at(holdings, g_array_index(queue, uint32_t, next + FETCH_AHEAD));
            __builtin_prefetch(&coming->bytes);
            __builtin_prefetch(&coming->is_alive);
        }
        note_object(pinning, cause, holder, next < cause->objects->len);
        for (uint32_t i = holdings->first_held[holder];
             i < holdings->first_held[holder + 1] && !pinning->is_kept[holder]; i++) {
            const struct held *hold = &holdings->held[i];
            note_hold(pinning, cause, hold->source, hold->place);
            pinning->budget--;
            if (stamps[hold->object] == pinning->stamp || pinning->is_kept[hold->object] ||
                (stamps[hold->object] && pinning->budget < 0))
                continue;
            stamps[hold->object] = pinning->stamp;
            g_array_append_val(queue, hold->object);
        }
    }
    g_array_sort(cause->pinned, largest_first);
}

void pins_follow(const struct holdings *holdings, const GPtrArray *causes, const bool *is_kept)
{
    g_autofree uint32_t *object_stamps = g_new0(uint32_t, holdings->objects->len);
    g_autofree uint32_t *source_stamps = g_new0(uint32_t, holdings->sources->len);
    g_autofree uint32_t *pinned_at = g_new(uint32_t, holdings->sources->len);
    struct pinning pinning = {
        holdings,      is_kept,   object_stamps,
        source_stamps, pinned_at, .budget = LEAST_BUDGET + (int64_t)holdings->holds->len};
    for (unsigned i = 0; i < causes->len; i++)
        follow_pins(&pinning, causes->pdata[i]);
}
