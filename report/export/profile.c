/* Reads the sites of one space into samples. */
#include "export/profile.h"

#include "export/profile.sql.h"

/* The first four are those of Go's heap profiles, which Pyroscope and Parca know by name. */
static const struct viz_measure measures[] = {
    {"alloc_objects", "count"},
    {"alloc_space", "bytes"},
    {"inuse_objects", "count"},
    {"inuse_space", "bytes"},
    {"peak_space", "bytes"},
    {"lost_space", "bytes"},
    {0},
};
const char *const profile_values[] = {"allocations", "allocated", "live-count", "live",
                                      "peak",        "lost",      NULL};
const char *const profile_spaces[] = {"heap", "mapping", "pool", "objects", NULL};

static const char *const label_keys[] = {"pid", "tag", "pool", "type", NULL};

enum {
    MEASURES = G_N_ELEMENTS(measures) - 1,
    LABELS = G_N_ELEMENTS(label_keys) - 1,
    STACK = MEASURES + LABELS,
};

struct viz_profile profile_of(struct context *context, unsigned space, unsigned value)
{
    struct viz_profile profile = {
        .measures = measures,
        .main_measure = value,
        .label_keys = label_keys,
        .samples = g_array_new(FALSE, FALSE, sizeof(struct viz_sample)),
        .duration_ns = context->duration_ns,
    };
    struct query *row = record_query(context->record, SQL_run, "");
    while (query_next(row)) {
        profile.started_ns = query_int(row, 0);
        profile.program = context_text(context, query_text(row, 1));
    }
    bool is_objects = g_str_equal(profile_spaces[space], "objects");
    row = is_objects ? record_query(context->record, SQL_objects, "")
                     : record_query(context->record, SQL_blocks, "s", profile_spaces[space]);
    while (query_next(row)) {
        struct viz_sample sample = {.stack = context_stack(context, query_int(row, STACK))};
        for (int i = 0; i < MEASURES; i++)
            sample.values[i] =
                is_objects ? context_scale_objects(context, query_int(row, i)) : query_int(row, i);
        for (int i = 0; i < LABELS; i++)
            sample.labels[i] = context_text(context, query_text(row, MEASURES + i));
        g_array_append_val(profile.samples, sample);
    }
    return profile;
}
