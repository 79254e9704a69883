/*
 * Reads the sites of a process and their cohorts. An epoch is the time between two marks of any
 * name, and a cohort is what one site made in one epoch.
 */
#include "finders/stairs/sources.h"

#include "finders/stairs/sources.sql.h"

const struct matter_info matter_table[MATTERS] = {
    [MATTER_OBJECTS] = {SPACE_OBJECTS, "objects"},
    [MATTER_REFERENCES] = {SPACE_REFERENCES, "references"},
    [MATTER_POOL] = {SPACE_POOL, "blocks"},
    [MATTER_HEAP] = {SPACE_HEAP, "blocks"},
    [MATTER_MAPPING] = {SPACE_MAPPING, "mappings"},
    [MATTER_FILE] = {SPACE_FILE, "mappings"},
    [MATTER_THREAD] = {SPACE_THREAD, "threads"},
};

static void source_free(void *data)
{
    struct stair_source *source = data;
    g_array_unref(source->changes);
    g_free(source);
}

static enum matter matter_of(enum space space)
{
    for (enum matter matter = 0; matter < MATTERS; matter++)
        if (matter_table[matter].space == space)
            return matter;
    return MATTER_HEAP;
}

static struct stair_source *read_source(struct context *context, const struct sources_row *row)
{
    struct stair_source source = {
        .id = llabs(row->id),
        .matter = matter_of(row->space),
        .stack = row->stack,
        .end_stack = row->end_stack,
        .type = context_text(context, row->type),
        .pool = context_text(context, row->pool),
        .tag = context_text(context, row->tag),
        .total_count = row->total_count,
        .final_count = row->live_count,
        .lost_count = row->lost_count,
        .peak_bytes = row->peak_bytes,
        .had_all_at_once = row->had_all_at_once,
        .total_bytes = row->total_bytes,
        .changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
    };
    return g_memdup2(&source, sizeof source);
}

static void read_cohorts(struct context *context, const struct timeline *timeline,
                         GHashTable *by_id)
{
    int64_t last = timeline_waypoint(timeline, timeline->waypoints->len)->snapshot;
    EACH_ROW (closing, sql_closings(context->record, timeline->process, last)) {
        unsigned seen = timeline_index(timeline, closing->epoch);
        EACH_ROW (row, sql_cohorts(context->record, closing->id)) {
            struct stair_source *source = g_hash_table_lookup(by_id, GSIZE_TO_POINTER(row->site));
            struct change state = {
                (unsigned)row->born, seen, {row->count, row->bytes, row->gpu_bytes}};
            if (source)
                g_array_append_val(source->changes, state);
        }
    }
}

static int by_birth(const void *left, const void *right)
{
    return ORDER(((const struct change *)left)->born, ((const struct change *)right)->born);
}

static void turn_states_into_changes(GArray *states, const struct timeline *timeline)
{
    g_array_sort(states, by_birth); /* stable, so each cohort stays in the order of time */
    struct change previous = {0};
    for (unsigned i = 0; i < states->len; i++) {
        struct change *change = &g_array_index(states, struct change, i), state = *change;
        amount_add(&change->amount, previous.amount, previous.born == state.born ? -1 : 0);
        unsigned born = timeline_index(timeline, state.born);
        change->born = MIN(born, state.seen);
        previous = state;
    }
}

static void read_windows(struct context *context, const struct timeline *timeline,
                         GHashTable *by_id)
{
    int64_t last = timeline_waypoint(timeline, timeline->waypoints->len)->epoch;
    EACH_ROW (row, sql_window_cohorts(context->record, timeline->process)) {
        struct stair_source *source = g_hash_table_lookup(by_id, GSIZE_TO_POINTER(row->site));
        unsigned born = timeline_index(timeline, row->born);
        unsigned ended = timeline_index(timeline, row->ended);
        if (!source || row->born > last || (row->ended <= last && ended <= born))
            continue;
        struct change birth = {born, born, {row->count, row->bytes, row->gpu_bytes}};
        struct change end = {born, ended, {0}};
        amount_add(&end.amount, birth.amount, -1);
        g_array_append_val(source->changes, birth);
        if (row->ended <= last)
            g_array_append_val(source->changes, end);
    }
}

GPtrArray *sources_load(struct context *context, const struct timeline *timeline)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, sql_sources(context->record, timeline->process)) {
        struct stair_source *source = read_source(context, row);
        g_ptr_array_add(sources, source);
        g_hash_table_insert(by_id, GSIZE_TO_POINTER(row->id), source);
    }
    if (!timeline->has_marks) {
        read_windows(context, timeline, by_id);
        return sources;
    }
    read_cohorts(context, timeline, by_id);
    EACH_POINTER (struct stair_source, source, sources)
        turn_states_into_changes(source->changes, timeline);
    return sources;
}
