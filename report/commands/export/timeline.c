/* Memory as counters, marks as instants, frames as slices and assets as spans. */
#include "commands/export/timeline.h"

#include "commands/export/timeline.sql.h"
#include "core/site.h"

static struct viz_trace_argument site_argument(struct context *context, const char *name,
                                               int64_t stack)
{
    return (struct viz_trace_argument){name, viz_frame(site_of(context_stack(context, stack)))};
}

static void write_counters(struct context *context, struct viz_trace *trace)
{
    EACH_ROW (row, sql_counters(context->record)) {
        struct viz_trace_event event = {
            .process = (uint32_t)row->process, .name = row->name, .time_ns = row->time_ns};
        int64_t value = row->value;
        if (g_strcmp0(event.name, "objects") == 0)
            value = context_scale_objects(context, value);
        event.arguments[0] = (struct viz_trace_argument){row->unit, viz_count(value)};
        viz_trace_counter(trace, &event);
    }
}

static void write_marks(struct context *context, struct viz_trace *trace)
{
    EACH_ROW (row, sql_marks(context->record)) {
        struct viz_trace_event event = {
            .process = (uint32_t)row->process, .name = row->name, .time_ns = row->time_ns};
        event.arguments[0] =
            (struct viz_trace_argument){"kind", viz_text(snapshot_kind_words[row->kind])};
        event.arguments[1] = site_argument(context, "at", row->stack);
        viz_trace_instant(trace, &event);
    }
}

static void write_frames(struct context *context, struct viz_trace *trace)
{
    static const char *const figures[] = {"number", "frames", "allocations", "allocated_bytes"};
    EACH_ROW (row, sql_frames(context->record)) {
        struct viz_trace_event event = {
            .process = (uint32_t)row->process, .name = row->name, .time_ns = row->time_ns};
        int64_t values[] = {row->number, row->frames, row->allocations, row->allocated_bytes};
        for (int i = 0; i < (int)G_N_ELEMENTS(figures); i++)
            event.arguments[i] = (struct viz_trace_argument){figures[i], viz_count(values[i])};
        viz_trace_slice(trace, &event, row->end_ns);
    }
}

static void write_assets(struct context *context, struct viz_trace *trace)
{
    EACH_ROW (row, sql_assets(context->record)) {
        struct viz_trace_event event = {
            .process = (uint32_t)row->process, .name = row->name, .time_ns = row->time_ns};
        event.arguments[0] = (struct viz_trace_argument){"type", viz_text(row->type)};
        event.arguments[1] = (struct viz_trace_argument){"bytes", viz_bytes(row->bytes)};
        event.arguments[2] = site_argument(context, "loaded_at", row->loaded_stack);
        event.arguments[3] = site_argument(context, "released_at", row->released_stack);
        viz_trace_span(trace, &event, row->end_ns);
    }
}

void timeline_write(struct context *context, struct viz_trace *trace)
{
    /* One pid can run several programs, so the trace numbers processes as the record does. */
    for (unsigned i = 0; i < context->processes->len; i++) {
        const struct process_info *process =
            &g_array_index(context->processes, struct process_info, i);
        g_autofree char *name =
            g_strdup_printf("%s (pid %" G_GINT64_FORMAT ")", process->command, process->pid);
        viz_trace_process(trace, process->id, name);
    }
    write_counters(context, trace);
    write_marks(context, trace);
    write_frames(context, trace);
    write_assets(context, trace);
}
