/* Writes a timeline in Chrome's trace event format, which Perfetto reads. */
#include "words.h"
#include "json/emitter.h"

#include <viz_export.h>

struct viz_trace {
    struct emitter json;
    int64_t last_span;
};

struct viz_trace *viz_trace_begin(FILE *file)
{
    struct viz_trace *trace = g_new0(struct viz_trace, 1);
    trace->json.file = file;
    emit_open(&trace->json, NULL, '{');
    emit_open(&trace->json, "traceEvents", '[');
    return trace;
}

static void emit_microseconds(struct emitter *json, const char *key, double nanoseconds)
{
    emit_number(json, key, nanoseconds / 1000);
}

static void emit_argument(struct emitter *json, const char *name, struct viz_value value)
{
    if (value.type == VIZ_TEXT) {
        if (value.text)
            emit_text(json, name, value.text);
    } else if (value.type == VIZ_FRAME) {
        g_autofree char *words = value.frame ? words_frame(value.frame, NULL) : NULL;
        emit_argument(json, name, viz_text(words));
    } else {
        emit_integer(json, name, value.integer);
    }
}

/* The caller may add members, and closes the event. */
static void open_event(struct emitter *json, const char *phase, const struct viz_trace_event *event)
{
    emit_open_line(json, NULL, '{');
    emit_text(json, "ph", phase);
    emit_text(json, "name", event->name ?: "");
    emit_integer(json, "pid", event->process);
    emit_integer(json, "tid", event->process);
    emit_microseconds(json, "ts", (double)event->time_ns);
    emit_open(json, "args", '{');
    for (size_t i = 0; i < G_N_ELEMENTS(event->arguments) && event->arguments[i].name; i++)
        emit_argument(json, event->arguments[i].name, event->arguments[i].value);
    emit_close(json, '}');
}

void viz_trace_process(struct viz_trace *trace, uint32_t process, const char *name)
{
    open_event(&trace->json, "M",
               &(struct viz_trace_event){process, "process_name", 0, {{"name", viz_text(name)}}});
    emit_close(&trace->json, '}');
}

void viz_trace_counter(struct viz_trace *trace, const struct viz_trace_event *event)
{
    open_event(&trace->json, "C", event);
    emit_close(&trace->json, '}');
}

void viz_trace_instant(struct viz_trace *trace, const struct viz_trace_event *event)
{
    open_event(&trace->json, "i", event);
    emit_text(&trace->json, "s", "p");
    emit_close(&trace->json, '}');
}

void viz_trace_slice(struct viz_trace *trace, const struct viz_trace_event *event, int64_t end_ns)
{
    open_event(&trace->json, "X", event);
    emit_microseconds(&trace->json, "dur", MAX((double)end_ns - (double)event->time_ns, 0));
    emit_close(&trace->json, '}');
}

static void put_span_edge(struct viz_trace *trace, const char *phase,
                          const struct viz_trace_event *event)
{
    g_autofree char *id = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", trace->last_span);
    open_event(&trace->json, phase, event);
    emit_text(&trace->json, "cat", "span");
    emit_open(&trace->json, "id2", '{');
    emit_text(&trace->json, "local", id);
    emit_close(&trace->json, '}');
    emit_close(&trace->json, '}');
}

void viz_trace_span(struct viz_trace *trace, const struct viz_trace_event *event, int64_t end_ns)
{
    trace->last_span++;
    put_span_edge(trace, "b", event);
    put_span_edge(trace, "e",
                  &(struct viz_trace_event){.process = event->process,
                                            .name = event->name,
                                            .time_ns = MAX(end_ns, event->time_ns)});
}

void viz_trace_end(struct viz_trace *trace, const GPtrArray *comments)
{
    emit_close(&trace->json, ']');
    emit_open(&trace->json, "otherData", '{');
    emit_open(&trace->json, "comments", '[');
    for (unsigned i = 0; i < comments->len; i++)
        emit_text(&trace->json, NULL, comments->pdata[i]);
    emit_close(&trace->json, ']');
    emit_close(&trace->json, '}');
    emit_close(&trace->json, '}');
    g_free(trace);
}
