/* Loads the object tables into flat arrays, in one pass over each. */
#include "analyses/holdings/holdings.h"

#include "analyses/holdings/anonymous.h"
#include "analyses/holdings/causes.h"
#include "analyses/holdings/helpers.h"
#include "analyses/holdings/load.sql.h"
#include "analyses/holdings/owners.h"
#include "analyses/holdings/regrowth.h"
#include "core/numbers.h"

static const double LATE_IN_THE_RUN = 0.75;

struct loader {
    struct holdings *holdings;
    int64_t epoch;
    GHashTable *last_frames;
    GArray *holder_ids, *parent_ids; /* int64_t, for each hold and each object */
    struct anonymous *anonymous;
};

static void load_sources(struct holdings *holdings)
{
    struct context *context = holdings->context;
    EACH_ROW (row, sql_sources(context->record)) {
        struct source source = {.id = (uint32_t)row->id,
                                .process = (uint32_t)row->process,
                                .kind = (enum source_kind)row->counts,
                                .type = context_text(context, row->type),
                                .tag = context_text(context, row->tag),
                                .stack = (uint32_t)row->stack,
                                .end_stack = (uint32_t)row->end_stack,
                                .block_stack = (uint32_t)row->block_stack,
                                .kept = row->kept,
                                .total = row->total_count,
                                .late = row->late,
                                .guessed = row->guessed,
                                .live = row->live_count};
        g_array_append_val(holdings->sources, source);
    }
}

static void load_places(struct holdings *holdings)
{
    struct context *context = holdings->context;
    EACH_ROW (row, sql_places(context->record)) {
        struct place place = {row->kind, context_text(context, row->name),
                              (uint32_t)row->allocated_stack, (uint32_t)row->freed_stack};
        g_hash_table_insert(holdings->places, GUINT_TO_POINTER(row->id),
                            g_memdup2(&place, sizeof place));
    }
}

/* An object that has no references belongs to its parent. */
static void hold_by_parent(struct loader *loader, const struct tracked *object)
{
    struct holdings *holdings = loader->holdings;
    int64_t parent = g_array_index(loader->parent_ids, int64_t, holdings->objects->len);
    if (!parent || object->references || !object->is_alive || object->origin != ORIGIN_CREATED)
        return;
    struct hold owned = {holdings->objects->len, object->source, .is_presumed = true};
    g_array_append_val(holdings->holds, owned);
    g_array_append_val(loader->holder_ids, parent);
}

static void load_holds(struct loader *loader, const char *held, struct tracked *object)
{
    /* The fields of an entry of object.held. */
    struct holdings *holdings = loader->holdings;
    object->first_hold = holdings->holds->len;
    for (int64_t field[HELD_FIELDS]; numbers_next_row(&held, field, HELD_FIELDS);) {
        struct hold hold = {
            .object = holdings->objects->len,
            .source = holdings_find_source(holdings, field[HELD_SITE]),
            .holder = field[HELD_HOLDER] ? 0 : NO_INDEX, /* until ids are resolved */
            .place = (uint32_t)field[HELD_PLACE],
            .count = (uint32_t)CLAMP(field[HELD_COUNT], 1, UINT32_MAX),
            .holders = (uint32_t)field[HELD_MORE_HOLDERS] + 1,
            .copied_from = (uint32_t)field[HELD_COPIED_FROM],
            .with = (uint8_t)field[HELD_PAIRING],
            .is_dead = field[HELD_DIED] > 0 && field[HELD_DIED] - 1 <= loader->epoch};
        if (hold.source == NO_INDEX || field[HELD_BORN_EPOCH] > loader->epoch ||
            (field[HELD_ENDED_EPOCH] && field[HELD_ENDED_EPOCH] <= loader->epoch))
            continue;
        hold.is_presumed =
            !field[HELD_HOLDER] && !hold.place && !hold.is_dead && field[HELD_PARENT];
        g_array_append_val(holdings->holds, hold);
        g_array_append_val(loader->holder_ids, field[hold.is_presumed ? HELD_PARENT : HELD_HOLDER]);
        object->references += hold.count;
        object->was_evicted |= !object->is_alive && hold.with == PAIRED_BY_HANDLE;
    }
    hold_by_parent(loader, object);
    object->end_hold = holdings->holds->len;
}

static void load_object(struct loader *loader, const struct objects_row *row)
{
    struct holdings *holdings = loader->holdings;
    struct tracked object = {.id = row->id,
                             .source = holdings_find_source(holdings, row->site),
                             .origin = (uint8_t)row->origin,
                             .bytes = plausible_bytes(row->bytes),
                             .state = (uint8_t)row->state,
                             .kept = row->kept,
                             .is_alive =
                                 row->ended_epoch == ABSENT || row->ended_epoch > loader->epoch,
                             .ended_stack = (uint32_t)row->ended_stack,
                             .most_references = row->most_references,
                             .rises = (uint32_t)row->rises,
                             .guessed = (uint8_t)row->guessed,
                             .newest_source = holdings_find_source(holdings, row->newest_site),
                             .newest_take = row->newest_take};
    if (object.source == NO_INDEX)
        return;

    void *process = GUINT_TO_POINTER(source_at(holdings, object.source)->process);
    size_t last_frame = GPOINTER_TO_SIZE(g_hash_table_lookup(loader->last_frames, process));
    object.is_rising = (double)row->last_rise_frame >= LATE_IN_THE_RUN * (double)last_frame;
    int64_t parent = row->parent;
    g_array_append_val(loader->parent_ids, parent);
    load_holds(loader, row->held, &object);
    g_array_append_val(holdings->objects, object);
    if (loader->anonymous)
        anonymous_add(loader->anonymous, holdings->objects->len - 1, row->tally);
}

static void resolve_ids(const struct loader *loader)
{
    const struct holdings *holdings = loader->holdings;
    for (uint32_t i = 0; i < holdings->objects->len; i++) {
        struct tracked *object = object_at(holdings, i);
        object->parent =
            holdings_find_object(holdings, g_array_index(loader->parent_ids, int64_t, i));
        if (object->parent != NO_INDEX && object->is_alive)
            g_array_append_val(holdings->children, i);
    }
    for (uint32_t i = 0; i < holdings->holds->len; i++)
        hold_at(holdings, i)->holder =
            holdings_find_object(holdings, g_array_index(loader->holder_ids, int64_t, i));
}

/* The holder of a hold, to be fetched before its turn; NO_INDEX past the last hold. */
static uint32_t coming_holder(const struct holdings *holdings, uint32_t index)
{
    return index < holdings->holds->len ? hold_at(holdings, index)->holder : NO_INDEX;
}

static void review_holders(const struct holdings *holdings)
{
    for (uint32_t i = 0; i < holdings->holds->len; i++) {
        uint32_t coming = coming_holder(holdings, i + FETCH_AHEAD);
        if (coming != NO_INDEX)
            __builtin_prefetch(&object_at(holdings, coming)->kept);
        struct hold *hold = hold_at(holdings, i);
        const struct tracked *holder =
            hold->holder == NO_INDEX ? NULL : object_at(holdings, hold->holder);
        /* To keep a parent is not to keep its children: it has no reference on them. */
        if (holder && holder->kept && !hold->count)
            holder = NULL;
        /* Its handles would have kept it alive, so what it holds is pinned or on a cycle. */
        if (holder && holder->was_evicted) {
            hold->is_dead = false;
            continue;
        }
        /* A variable may outlive the object that it lay in, as while a destructor runs. */
        if (!holder || holder->origin == ORIGIN_NAMED || (!holder->is_alive && !hold->is_dead)) {
            hold->holder = NO_INDEX;
            hold->is_presumed = false;
        }
    }
}

/* A counting sort. Each start is first counted two places on, and moves to its own as it fills. */
static void index_by_holder(struct holdings *holdings)
{
    uint32_t *first = holdings->first_held = g_new0(uint32_t, holdings->objects->len + 2);
    for (uint32_t i = 0; i < holdings->holds->len; i++)
        if (has_live_holder(hold_at(holdings, i)))
            first[hold_at(holdings, i)->holder + 2]++;
    for (uint32_t i = 2; i < holdings->objects->len + 2; i++)
        first[i] += first[i - 1];
    holdings->held = g_new(struct held, holdings->holds->len);
    for (uint32_t i = 0; i < holdings->holds->len; i++) {
        uint32_t later = coming_holder(holdings, i + 2 * FETCH_AHEAD);
        uint32_t sooner = coming_holder(holdings, i + FETCH_AHEAD);
        if (later != NO_INDEX)
            __builtin_prefetch(&first[later + 1]);
        if (sooner != NO_INDEX)
            __builtin_prefetch(&holdings->held[first[sooner + 1]]);
        const struct hold *hold = hold_at(holdings, i);
        if (has_live_holder(hold))
            holdings->held[first[hold->holder + 1]++] =
                (struct held){i, hold->object, hold->place, hold->count ? hold->source : NO_INDEX};
    }
}

static void clear_source(void *source)
{
    g_clear_pointer(&((struct source *)source)->suspects, g_ptr_array_unref);
}

static void holdings_free(struct holdings *holdings)
{
    if (!holdings)
        return;
    causes_free(holdings->causes);
    g_array_unref(holdings->sources);
    g_array_unref(holdings->objects);
    g_array_unref(holdings->holds);
    g_array_unref(holdings->children);
    g_hash_table_unref(holdings->places);
    g_free(holdings->first_held);
    g_free(holdings->held);
    g_free(holdings);
}

static struct holdings *load(struct context *context, struct moment moment)
{
    struct holdings *holdings = g_new(struct holdings, 1);
    *holdings = (struct holdings){context,
                                  moment,
                                  g_array_new(FALSE, FALSE, sizeof(struct source)),
                                  g_array_new(FALSE, FALSE, sizeof(struct tracked)),
                                  g_array_new(FALSE, FALSE, sizeof(struct hold)),
                                  g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                  .places = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(holdings->sources, clear_source);
    load_sources(holdings);
    load_places(holdings);
    helpers_review(context);

    g_autoptr(GHashTable) last_frames = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, holdings->sources->len ? sql_last_frames(context->record) : NULL)
        g_hash_table_insert(last_frames, GUINT_TO_POINTER(row->process),
                            GSIZE_TO_POINTER(row->frame));
    g_autoptr(GArray) holder_ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) parent_ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct loader loader = {holdings,    moment.process ? moment.epoch : INT64_MAX,
                            last_frames, holder_ids,
                            parent_ids,  moment.process ? NULL : anonymous_new(holdings)};
    EACH_ROW (row, moment.process
                       ? sql_objects_at_mark(context->record, moment.process, moment.epoch)
                       : sql_objects(context->record))
        load_object(&loader, row);
    resolve_ids(&loader);
    review_holders(holdings);
    if (loader.anonymous) {
        anonymous_finish(loader.anonymous);
        regrowth_undo(holdings);
        owners_presume(holdings);
    }
    index_by_holder(holdings);
    context->free_holdings = holdings_free;
    return holdings;
}

struct holdings *holdings_at_end(struct context *context)
{
    if (!context->holdings)
        context->holdings = load(context, (struct moment){0});
    return context->holdings;
}

struct holdings *holdings_at(struct context *context, struct moment moment)
{
    const struct holdings *known = context->holdings_at_mark;
    if (!moment.process)
        return holdings_at_end(context);
    if (!known || known->moment.process != moment.process || known->moment.epoch != moment.epoch) {
        holdings_free(context->holdings_at_mark);
        context->holdings_at_mark = load(context, moment);
    }
    return context->holdings_at_mark;
}
