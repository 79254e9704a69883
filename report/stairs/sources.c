/* Reads the sites of a process and their cohorts. */
#include "stairs/sources.h"

#include "stairs/sources.sql.h"

const struct matter_info matter_table[MATTERS] = {
    [MATTER_OBJECTS] = {"objects", "objects"},  [MATTER_REFERENCES] = {"references", "references"},
    [MATTER_POOL] = {"pool", "blocks"},         [MATTER_HEAP] = {"heap", "blocks"},
    [MATTER_MAPPING] = {"mapping", "mappings"},
};

enum { SITE, BORN, COUNT, BYTES, GPU_BYTES, ENDED }; /* the columns of both kinds of cohort */

static void source_free(void *data)
{
    struct stair_source *source = data;
    g_array_unref(source->changes);
    g_free(source);
}

static enum matter matter_named(const char *name)
{
    for (enum matter matter = 0; matter < MATTERS; matter++)
        if (g_strcmp0(name, matter_table[matter].name) == 0)
            return matter;
    return MATTER_HEAP;
}

static struct stair_source *read_source(struct context *context, struct query *row)
{
    enum {
        ID,
        SPACE,
        STACK,
        END_STACK,
        TYPE,
        POOL,
        TAG,
        TOTAL,
        FINAL,
        PEAK,
        ALL_AT_ONCE,
        TOTAL_BYTES
    };
    struct stair_source source = {
        .id = llabs(query_int(row, ID)),
        .matter = matter_named(query_text(row, SPACE)),
        .stack = query_int(row, STACK),
        .end_stack = query_int(row, END_STACK),
        .type = context_text(context, query_text(row, TYPE)),
        .pool = context_text(context, query_text(row, POOL)),
        .tag = context_text(context, query_text(row, TAG)),
        .total_count = query_int(row, TOTAL),
        .final_count = query_int(row, FINAL),
        .peak_bytes = query_int(row, PEAK),
        .had_all_at_once = query_int(row, ALL_AT_ONCE),
        .total_bytes = query_int(row, TOTAL_BYTES),
        .changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
    };
    return g_memdup2(&source, sizeof source);
}

static struct stair_source *source_of(GHashTable *by_id, struct query *row)
{
    return g_hash_table_lookup(by_id, GSIZE_TO_POINTER(query_int(row, SITE)));
}

static struct amount amount_of(struct query *row)
{
    return (struct amount){query_int(row, COUNT), query_int(row, BYTES), query_int(row, GPU_BYTES)};
}

/* Each entry holds, for now, an epoch of birth and all that is left of it. */
static void read_cohorts(struct context *context, const struct timeline *timeline,
                         GHashTable *by_id)
{
    int64_t last = timeline_waypoint(timeline, timeline->waypoints->len)->snapshot;
    struct query *closing =
        record_query(context->record, SQL_closings, "ui", timeline->process, last);
    while (query_next(closing)) {
        unsigned seen = timeline_index(timeline, query_int(closing, 1));
        struct query *row = record_query(context->record, SQL_cohorts, "i", query_int(closing, 0));
        while (query_next(row)) {
            struct stair_source *source = source_of(by_id, row);
            struct change state = {(unsigned)query_int(row, BORN), seen, amount_of(row)};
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
    int64_t windows = timeline->waypoints->len;
    struct query *row = record_query(context->record, SQL_window_cohorts, "u", timeline->process);
    while (query_next(row)) {
        struct stair_source *source = source_of(by_id, row);
        int64_t born = query_int(row, BORN), ended = query_int(row, ENDED);
        if (!source || born < 1 || born > windows || ended <= born)
            continue;
        struct change birth = {(unsigned)born, (unsigned)born, amount_of(row)};
        struct change end = {(unsigned)born, (unsigned)ended, {0}};
        amount_add(&end.amount, birth.amount, -1);
        g_array_append_val(source->changes, birth);
        if (ended <= windows)
            g_array_append_val(source->changes, end);
    }
}

GPtrArray *sources_load(struct context *context, const struct timeline *timeline)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    struct query *row = record_query(context->record, SQL_sources, "u", timeline->process);
    while (query_next(row)) {
        struct stair_source *source = read_source(context, row);
        g_ptr_array_add(sources, source);
        g_hash_table_insert(by_id, GSIZE_TO_POINTER(query_int(row, SITE)), source);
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
