/* The run's own row, its texts and its remarks. */
#include "state/run.h"

#include "base/text.h"
#include "state/run.sql.h"
#include "state/thinning.h"
#include "store/store.h"

enum { TEXT_CHUNK_BYTES = 65536, MOST_REMARKS = 1000, FEW_PROCESSES = 8 };

struct run *run_new(struct record *record, const struct collector_options *options,
                    const char *command)
{
    struct run *run = g_new0(struct run, 1);
    run->options = *options;
    if (run->options.object_sample <= 0)
        run->options.object_sample = 1;
    run->record = record;
    run->symbols = symbols_new(record);
    run->stacks = stacks_new(record, run->symbols);
    run->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    run->remarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->rule_files = g_hash_table_new(NULL, NULL);

    g_autofree char *raw_directory = g_get_current_dir();
    g_autofree char *directory = text_escape_invalid(raw_directory);
    g_autofree char *valid_command = text_escape_invalid(command);
    sql_insert_run(record, TRACK_VERSION_TEXT, valid_command, directory, options->caller_only,
                   run->options.object_sample, options->heap_sample_bytes, options->no_teardown,
                   (uint32_t)(options->scan != COLLECTOR_SCAN_OFF && !options->heap_sample_bytes));
    return run;
}

void run_free(struct run *run)
{
    thinning_free(run->thinning);
    g_queue_clear_full(&run->scan_requests, g_free);
    stacks_free(run->stacks);
    symbols_free(run->symbols);
    g_string_chunk_free(run->texts);
    g_hash_table_destroy(run->remarks);
    g_hash_table_destroy(run->rule_files);
    g_free(run);
}

const char *run_text(struct run *run, const char *text)
{
    return text ? g_string_chunk_insert_const(run->texts, text) : NULL;
}

/* Reports read one process at a time. Keeping these up during the run would slow every run. */
static void index_by_process(struct run *run)
{
    sql_index_sites(run->record);
    sql_index_object_sites(run->record);
    sql_index_snapshots(run->record);
}

static void store_progress(struct run *run, bool finished)
{
    symbols_store(run->symbols, finished);
    sql_update_run(run->record, run->pid, run->clock.now_ns, run->events, finished);
}

void run_commit_soon(struct run *run)
{
    store_progress(run, false);
    store_commit_soon(run->record);
}

bool run_commit(struct run *run, bool finished)
{
    if (finished && run->last.process > FEW_PROCESSES)
        index_by_process(run);
    store_progress(run, finished);
    return store_commit(run->record);
}

G_GNUC_PRINTF(4, 0)
static void remark(struct run *run, uint32_t process, bool is_gap, const char *format,
                   va_list values)
{
    g_autofree char *raw = g_strdup_vprintf(format, values);
    if (g_hash_table_size(run->remarks) >= MOST_REMARKS) {
        g_free(raw);
        raw = g_strdup(is_gap ? "there are more gaps than are listed"
                              : "there are more notes than are listed");
    }
    char *message = text_escape_invalid(raw);
    if (g_hash_table_add(run->remarks, message))
        sql_insert_remark(run->record, process, is_gap, message);
}

void run_gap(struct run *run, uint32_t process, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    remark(run, process, true, format, values);
    va_end(values);
}

void run_note(struct run *run, uint32_t process, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    remark(run, process, false, format, values);
    va_end(values);
}
