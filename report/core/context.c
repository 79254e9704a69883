/* Opens a record for the analyses. */
#include "core/context.h"

#include "core/context.sql.h"

#include <math.h>
#include <stdlib.h>

enum { STRING_BLOCK = 4096 };

const char *context_text(struct context *context, const char *text)
{
    return text ? g_string_chunk_insert_const(context->strings, text) : NULL;
}

static void load_run(struct context *context)
{
    for (struct query *row = record_query(context->record, SQL_run, ""); query_next(row);) {
        context->command = context_text(context, query_text(row, 0) ?: "");
        context->duration_ns = query_int(row, 1);
        context->caller_only = query_int(row, 2);
        context->no_teardown |= query_int(row, 3) != 0;
        context->object_sample = query_double(row, 4);
        context->heap_sample_bytes = query_int(row, 5);
    }
}

static void load_processes(struct context *context)
{
    for (struct query *row = record_query(context->record, SQL_processes, ""); query_next(row);) {
        struct process_info process = {
            .id = (uint32_t)query_int(row, 0),
            .pid = query_int(row, 1),
            .command = context_text(context, query_text(row, 2) ?: ""),
            .ending = context_text(context, query_text(row, 3) ?: "unknown"),
            .status = (int)query_int(row, 4),
            .damaged = query_int(row, 5),
            .peak_heap_bytes = query_int(row, 6),
            .peak_heap_count = query_int(row, 7),
            .has_heir = query_int(row, 8),
            .executable = context_text(context, query_text(row, 9) ?: ""),
            .parent = (uint32_t)query_int(row, 10),
        };
        process.exited = g_str_equal(process.ending, "exit");
        g_array_append_val(context->processes, process);
    }
}

struct context *context_open(const char *path, const struct settings *settings, GError **error)
{
    struct record *record = record_open(path, error);
    if (!record)
        return NULL;
    struct context *context = g_new(struct context, 1);
    *context = (struct context){
        .record = record,
        .settings = settings,
        .stacks = stack_cache_new(record, settings->wrappers),
        .strings = g_string_chunk_new(STRING_BLOCK),
        .processes = g_array_new(FALSE, FALSE, sizeof(struct process_info)),
        .command = "",
        .no_teardown = settings->no_teardown,
        .object_sample = 1,
    };
    context->path = context_text(context, path);
    load_run(context);
    load_processes(context);
    if (record_check(record, error))
        return context;
    context_close(context);
    return NULL;
}

void context_close(struct context *context)
{
    if (context->free_holdings) {
        context->free_holdings(context->holdings);
        context->free_holdings(context->holdings_at_mark);
    }
    stack_cache_free(context->stacks);
    record_close(context->record);
    g_string_chunk_free(context->strings);
    g_array_unref(context->processes);
    g_free(context);
}

int64_t context_scale_objects(const struct context *context, int64_t recorded)
{
    double share = context->object_sample;
    return share > 0 && share < 1 ? llround((double)recorded / share) : recorded;
}

static int by_id(const void *a, const void *b)
{
    return ORDER(((const struct process_info *)a)->id, ((const struct process_info *)b)->id);
}

const struct process_info *context_process(const struct context *context, uint32_t id)
{
    static const struct process_info missing = {
        .executable = "", .command = "", .ending = "unknown", .status = -1, .damaged = true};
    const GArray *processes = context->processes;
    struct process_info key = {.id = id};
    const struct process_info *found =
        processes->len ? bsearch(&key, processes->data, processes->len, sizeof key, by_id) : NULL;
    return found ? found : &missing;
}
