/* Reads the sites of one space into samples. */
#include "commands/export/profile.h"

#include "commands/export/profile.sql.h"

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
const char *const profile_spaces[] = {[SPACE_HEAP] = "heap",
                                      [SPACE_MAPPING] = "mapping",
                                      [SPACE_FILE] = "file",
                                      [SPACE_THREAD] = "thread",
                                      [SPACE_POOL] = "pool",
                                      [SPACE_OBJECTS] = "objects",
                                      NULL};

static const char *const label_keys[] = {"pid", "tag", "pool", "type", NULL};

struct viz_profile profile_of(struct context *context, enum space space, unsigned value)
{
    struct viz_profile profile = {
        .measures = measures,
        .main_measure = value,
        .label_keys = label_keys,
        .samples = g_array_new(FALSE, FALSE, sizeof(struct viz_sample)),
        .duration_ns = context->duration_ns,
    };
    EACH_ROW (row, sql_run(context->record)) {
        profile.started_ns = row->started_ns;
        profile.program = context_text(context, row->program);
    }
    bool is_objects = space == SPACE_OBJECTS;
    EACH_ROW (row, is_objects ? sql_objects(context->record) : sql_blocks(context->record, space)) {
        g_autofree char *pid = g_strdup_printf("%" G_GINT64_FORMAT, row->pid);
        struct viz_sample sample = {
            .stack = context_stack(context, row->stack),
            .values = {row->total_count, row->total_bytes, row->live_count, row->live_bytes,
                       row->bytes_at_peak, row->lost_bytes},
            .labels = {context_text(context, pid), context_text(context, row->tag),
                       context_text(context, row->pool), context_text(context, row->type)}};
        for (int i = 0; is_objects && measures[i].name; i++)
            sample.values[i] = context_scale_objects(context, sample.values[i]);
        g_array_append_val(profile.samples, sample);
    }
    return profile;
}
