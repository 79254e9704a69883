/* Goes breadth first from the objects of each cause, past none that is kept on purpose. */
#include "analyses/holdings/pins.h"

#include "analyses/holdings/pins.sql.h"
#include "analyses/holdings/reach.h"

/* Causes may pin the same things. Once that has cost a pass over the graph, the first has them. */
enum { LEAST_BUDGET = 1000000 };

struct pinning {
    const struct holdings *holdings;
    const bool *is_kept;
    uint32_t *object_stamps, *source_stamps; /* 1 + the latest cause that met each */
    uint32_t *direct_stamps;                 /* the same for the causes' own objects */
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

static void add_pinned(struct pinning *pinning, struct cause *cause, struct pinned one)
{
    if (pinning->source_stamps[one.source] != pinning->stamp) {
        pinning->source_stamps[one.source] = pinning->stamp;
        pinning->pinned_at[one.source] = cause->pinned->len;
        g_array_append_val(cause->pinned,
                           ((struct pinned){one.source, one.example, .key = one.key}));
    }
    struct pinned *pinned =
        &g_array_index(cause->pinned, struct pinned, pinning->pinned_at[one.source]);
    pinned->count++;
    int64_t bytes = MIN(one.bytes, INT64_MAX / 2 - cause->bytes);
    pinned->bytes += bytes;
    cause->bytes += bytes;
}

/* What is still alive is found by its references. */
static void note_forced_holdings(struct pinning *pinning, struct cause *cause, int64_t id)
{
    const struct holdings *holdings = pinning->holdings;
    EACH_ROW (row, sql_forced_holdings(holdings->context->record, id)) {
        uint32_t source = holdings_find_source(holdings, row->site);
        uint32_t known = holdings_find_object(holdings, row->held);
        bool is_counted = known != NO_INDEX && (object_at(holdings, known)->is_alive ||
                                                pinning->direct_stamps[known] == pinning->stamp);
        if (source != NO_INDEX && !is_counted)
            add_pinned(pinning, cause,
                       (struct pinned){source, NO_INDEX, .bytes = MAX(row->bytes, 0),
                                       .key = context_text(holdings->context, row->key)});
    }
}

static void note_object(struct pinning *pinning, struct cause *cause, uint32_t index)
{
    const struct tracked *object = object_at(pinning->holdings, index);
    /* One that was destroyed by force had been kept until then. */
    if (!object->is_alive && pinning->direct_stamps[index] != pinning->stamp)
        return;
    add_pinned(pinning, cause, (struct pinned){object->source, index, .bytes = object->bytes});
    if (!object->is_alive)
        note_forced_holdings(pinning, cause, object->id);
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
        stamps[g_array_index(queue, uint32_t, i)] =
            pinning->direct_stamps[g_array_index(queue, uint32_t, i)] = pinning->stamp;
    for (unsigned next = 0; next < queue->len; next++) {
        uint32_t holder = g_array_index(queue, uint32_t, next);
        reach_fetch_ahead(holdings, queue, next);
        if (next + FETCH_AHEAD < queue->len) {
            const struct tracked *coming =
                object_at(holdings, g_array_index(queue, uint32_t, next + FETCH_AHEAD));
            __builtin_prefetch(&coming->bytes);
            __builtin_prefetch(&coming->is_alive);
        }
        note_object(pinning, cause, holder);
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
    g_autofree uint32_t *direct_stamps = g_new0(uint32_t, holdings->objects->len);
    g_autofree uint32_t *source_stamps = g_new0(uint32_t, holdings->sources->len);
    g_autofree uint32_t *pinned_at = g_new(uint32_t, holdings->sources->len);
    struct pinning pinning = {holdings,
                              is_kept,
                              object_stamps,
                              source_stamps,
                              direct_stamps,
                              pinned_at,
                              .budget = LEAST_BUDGET + (int64_t)holdings->holds->len};
    for (unsigned i = 0; i < causes->len; i++)
        follow_pins(&pinning, causes->pdata[i]);
}
