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
    EACH_ROW (row, sql_run(context->record)) {
        context->command = context_text(context, row->command ?: "");
        context->duration_ns = row->duration_ns;
        context->caller_only = row->caller_only;
        context->no_teardown |= row->no_teardown != 0;
        context->object_sample = row->object_sample;
        context->heap_sample_bytes = row->heap_sample_bytes;
    }
}

static void load_processes(struct context *context)
{
    EACH_ROW (row, sql_processes(context->record)) {
        struct process_info process = {
            .id = (uint32_t)row->id,
            .pid = row->pid,
            .command = context_text(context, row->command ?: ""),
            .ending = row->ending,
            .exited = row->ending == ENDING_EXIT,
            .status = (int)row->status,
            .damaged = row->damaged,
            .peak_heap_bytes = row->peak_heap_bytes,
            .peak_heap_count = row->peak_heap_count,
            .peak_resident_bytes = row->peak_resident_bytes,
            .has_heir = row->has_heir,
            .executable = context_text(context, row->executable ?: ""),
            .fatal_stack = row->fatal_stack,
            .parent = (uint32_t)row->parent,
        };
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
        .rules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .recorded_rules = g_ptr_array_new_with_free_func(g_free),
        .command = "",
        .no_teardown = settings->no_teardown,
        .object_sample = 1,
    };
    context->path = context_text(context, path);
    load_run(context);
    load_processes(context);
    context->has_symbols = sql_any_symbol(record) != NULL;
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
    if (context->receivers)
        context->free_receivers(context->receivers);
    g_clear_pointer(&context->creation_stacks, g_hash_table_unref);
    g_hash_table_unref(context->rules);
    g_ptr_array_unref(context->recorded_rules);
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
        .executable = "", .command = "", .ending = ENDING_UNKNOWN, .status = -1, .damaged = true};
    const GArray *processes = context->processes;
    struct process_info key = {.id = id};
    const struct process_info *found =
        processes->len ? bsearch(&key, processes->data, processes->len, sizeof key, by_id) : NULL;
    return found ? found : &missing;
}

const struct process_info *context_largest_process(const struct context *context)
{
    const struct process_info *largest = NULL;
    for (unsigned i = 0; i < context->processes->len; i++) {
        const struct process_info *each =
            &g_array_index(context->processes, struct process_info, i);
        largest = !largest || each->peak_heap_bytes > largest->peak_heap_bytes ? each : largest;
    }
    return largest;
}

const char *context_debug_problem(const struct context *context, const char *module)
{
    const struct debug_problem_row *row = sql_debug_problem(context->record, module);
    return row ? g_string_chunk_insert_const(context->strings, row->debug_problem) : NULL;
}
