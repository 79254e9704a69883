/* Memory as counters, marks as instants, frames as slices and assets as spans. */
#include "export/timeline.h"

#include "core/site.h"
#include "export/timeline.sql.h"

/* Every query starts with these. */
enum { PROCESS, NAME, TIME, REST };

static struct viz_trace_event event_of(struct query *row)
{
    return (struct viz_trace_event){.process = (uint32_t)query_int(row, PROCESS),
                                    .name = query_text(row, NAME),
                                    .time_ns = query_int(row, TIME)};
}

static struct viz_trace_argument site_argument(struct context *context, const char *name,
                                               int64_t stack)
{
    return (struct viz_trace_argument){name, viz_frame(site_of(context_stack(context, stack)))};
}

static void write_counters(struct context *context, struct viz_trace *trace)
{
    enum { UNIT = REST, VALUE };
    for (struct query *row = record_query(context->record, SQL_counters, ""); query_next(row);) {
        struct viz_trace_event event = event_of(row);
        int64_t value = query_int(row, VALUE);
        if (g_strcmp0(event.name, "objects") == 0)
            value = context_scale_objects(context, value);
        event.arguments[0] = (struct viz_trace_argument){query_text(row, UNIT), viz_count(value)};
        viz_trace_counter(trace, &event);
    }
}

static void write_marks(struct context *context, struct viz_trace *trace)
{
    enum { KIND = REST, STACK };
    for (struct query *row = record_query(context->record, SQL_marks, ""); query_next(row);) {
        struct viz_trace_event event = event_of(row);
        event.arguments[0] = (struct viz_trace_argument){"kind", viz_text(query_text(row, KIND))};
        event.arguments[1] = site_argument(context, "at", query_int(row, STACK));
        viz_trace_instant(trace, &event);
    }
}

static void write_frames(struct context *context, struct viz_trace *trace)
{
    static const char *const figures[] = {"number", "frames", "allocations", "allocated_bytes"};
    enum { END = REST, FIGURES };
    for (struct query *row = record_query(context->record, SQL_frames, ""); query_next(row);) {
        struct viz_trace_event event = event_of(row);
        for (int i = 0; i < (int)G_N_ELEMENTS(figures); i++)
            event.arguments[i] =
                (struct viz_trace_argument){figures[i], viz_count(query_int(row, FIGURES + i))};
        viz_trace_slice(trace, &event, query_int(row, END));
    }
}

static void write_assets(struct context *context, struct viz_trace *trace)
{
    enum { END = REST, TYPE, BYTES, LOAD_STACK, RELEASE_STACK };
    for (struct query *row = record_query(context->record, SQL_assets, ""); query_next(row);) {
        struct viz_trace_event event = event_of(row);
        event.arguments[0] = (struct viz_trace_argument){"type", viz_text(query_text(row, TYPE))};
        event.arguments[1] = (struct viz_trace_argument){"bytes", viz_bytes(query_int(row, BYTES))};
        event.arguments[2] = site_argument(context, "loaded_at", query_int(row, LOAD_STACK));
        event.arguments[3] = site_argument(context, "released_at", query_int(row, RELEASE_STACK));
        viz_trace_span(trace, &event, query_int(row, END));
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
