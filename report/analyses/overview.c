/* Summarizes a run. */
#include "analyses/overview.h"

#include "analyses/overview.sql.h"
#include "analyses/resident.h"
#include "core/site.h"

#include <string.h>

enum { ENDINGS_SHOWN = 6, LONGEST_COMMAND = 70 };

static GPtrArray *remarks(struct context *context, bool gaps)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    EACH_ROW (row, sql_remarks(context->record, gaps)) {
        GString *text = g_string_new(row->message);
        int64_t processes = row->processes;
        if (processes > 1)
            g_string_append_printf(text, " (in %s)", VIZ_COUNTED(processes, "processes"));
        else if (processes == 1 && context->processes->len > 1)
            g_string_append_printf(text, " (pid %" G_GINT64_FORMAT ")",
                                   context_process(context, (uint32_t)row->process)->pid);
        g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
    return texts;
}

GPtrArray *overview_gaps(struct context *context)
{
    GPtrArray *gaps = remarks(context, true);
    enum record_progress progress = record_progress(context->record);
    if (progress == RECORD_RUNNING)
        g_ptr_array_insert(gaps, 0, g_strdup("the run is still in progress"));
    if (progress == RECORD_ABANDONED)
        g_ptr_array_insert(gaps, 0,
                           g_strdup("the collector stopped before the run ended; the record holds "
                                    "its last snapshot"));
    if (gaps->len == 0 && context->processes->len == 0)
        g_ptr_array_add(gaps, g_strdup("no process was recorded"));
    for (unsigned i = 0; gaps->len == 0 && i < context->processes->len; i++)
        if (g_array_index(context->processes, struct process_info, i).damaged)
            g_ptr_array_add(gaps, g_strdup("events were lost"));
    return gaps;
}

struct totals {
    int64_t allocations, live_bytes, peak_bytes;
};

static struct totals heap_totals(struct context *context)
{
    struct totals totals = {0};
    EACH_ROW (row, sql_heap_totals(context->record))
        totals = (struct totals){row->allocations, row->live_bytes, row->peak_bytes};
    return totals;
}

static char *describe_totals(const struct context *context, struct totals totals)
{
    bool is_running = record_progress(context->record) == RECORD_RUNNING;
    return g_strdup_printf(
        "%s%s, peak heap %s, %s live %s", context->heap_sample_bytes ? "an estimated " : "",
        VIZ_COUNTED(totals.allocations, "allocations"), VIZ_WORDS(viz_bytes(totals.peak_bytes)),
        VIZ_WORDS(viz_bytes(totals.live_bytes)), is_running ? "now" : "at the end");
}

char *overview_totals(struct context *context)
{
    g_autofree char *heap = describe_totals(context, heap_totals(context));
    g_autofree char *resident = resident_remark(context);
    return g_strjoin("; ", heap, resident, NULL);
}

static struct older_row older_memory(struct context *context)
{
    struct older_row older = {ABSENT, ABSENT};
    EACH_ROW (row, sql_older(context->record))
        older = *row;
    return older;
}

char *overview_older(struct context *context)
{
    struct older_row older = older_memory(context);
    if (older.older_bytes == ABSENT)
        return NULL;
    if (older.older_count == ABSENT)
        return g_strdup_printf("%s of memory was in use before attaching, and has no stacks",
                               VIZ_WORDS(viz_bytes(older.older_bytes)));
    return g_strdup_printf("%s more, in %s, is older than the attachment and has no stacks",
                           VIZ_WORDS(viz_bytes(older.older_bytes)),
                           VIZ_COUNTED(older.older_count, "blocks"));
}

static const struct viz_frame *fatal_site(struct context *context,
                                          const struct process_info *process)
{
    return site_of(context_stack(context, process->fatal_stack));
}

static char *describe_ending(const struct process_info *process)
{
    if (process->ending == ENDING_RUNNING)
        return g_strdup("had not ended");
    if (process->ending == ENDING_EXEC)
        return g_strdup("went on to exec another program");
    if (process->ending == ENDING_SIGNAL)
        return g_strdup_printf("was killed by signal %d (%s)", process->status,
                               strsignal(process->status));
    if (process->ending == ENDING_UNKNOWN)
        return g_strdup("ended without exiting, probably by a signal");
    const char *how = process->exited ? "" : ", skipping its exit handlers";
    return process->status < 0 ? g_strconcat("exited", how, NULL)
                               : g_strdup_printf("exited with status %d%s", process->status, how);
}

char *overview_ending(struct context *context, const struct process_info *process)
{
    g_autofree char *how = describe_ending(process);
    const struct viz_frame *site = fatal_site(context, process);
    return site ? g_strdup_printf("%s in %s", how, VIZ_WORDS(viz_frame(site))) : g_strdup(how);
}

/* The processes that ended in one way. */
struct like_endings {
    const struct process_info *first;
    int64_t count;
};

bool overview_has_failed(const struct process_info *process)
{
    return process->status > 0 || process->ending == ENDING_UNKNOWN;
}

static int alarming_first(const void *a, const void *b)
{
    return ORDER(overview_has_failed(((const struct like_endings *)b)->first),
                 overview_has_failed(((const struct like_endings *)a)->first));
}

static GArray *group_endings(struct context *context)
{
    GArray *endings = g_array_new(FALSE, FALSE, sizeof(struct like_endings));
    for (unsigned i = 0; i < context->processes->len; i++) {
        const struct process_info *process =
            &g_array_index(context->processes, struct process_info, i);
        struct like_endings *known = NULL;
        for (unsigned k = 0; k < endings->len && !known; k++) {
            struct like_endings *ending = &g_array_index(endings, struct like_endings, k);
            if (ending->first->ending == process->ending &&
                ending->first->status == process->status &&
                fatal_site(context, ending->first) == fatal_site(context, process))
                known = ending;
        }
        if (known)
            known->count++;
        else
            g_array_append_vals(endings, &(struct like_endings){process, 1}, 1);
    }
    g_array_sort(endings, alarming_first);
    return endings;
}

static void tell_ending(struct context *context, const struct like_endings *ending,
                        struct viz_node *parent)
{
    const struct process_info *process = ending->first;
    enum viz_emphasis emphasis = overview_has_failed(process) ? VIZ_CAUTION : VIZ_PLAIN;
    g_autofree char *how = overview_ending(context, process);
    const char *cut = strlen(process->command) > LONGEST_COMMAND ? "..." : "";
    if (context->processes->len == 1)
        viz_paragraph(parent, emphasis, "The program %s.", how);
    else if (ending->count == 1)
        viz_paragraph(parent, emphasis, "Process %" G_GINT64_FORMAT " (%.*s%s) %s.", process->pid,
                      LONGEST_COMMAND, process->command, cut, how);
    else
        viz_paragraph(parent, emphasis, "Each of %s, such as %" G_GINT64_FORMAT " (%.*s%s), %s.",
                      VIZ_COUNTED(ending->count, "processes"), process->pid, LONGEST_COMMAND,
                      process->command, cut, how);
}

static void show_endings(struct context *context, struct viz_node *section)
{
    g_autoptr(GArray) endings = group_endings(context);
    struct viz_node *list = viz_list(section, "endings", NULL);
    for (unsigned i = 0; i < endings->len; i++) {
        const struct like_endings *ending = &g_array_index(endings, struct like_endings, i);
        struct viz_node *item = viz_section(list, NULL, NULL);
        int status = ending->first->status;
        viz_field(item, "ending", NULL, viz_text(ending_words[ending->first->ending]));
        viz_field(item, "status", NULL, status < 0 ? viz_null() : viz_id(status));
        viz_field(item, "processes", NULL, viz_count(ending->count));
        viz_field(item, "pid", NULL, viz_id(ending->first->pid));
        viz_field(item, "command", NULL, viz_text(ending->first->command));
        if (!overview_has_failed(ending->first) && ending->first->ending != ENDING_RUNNING)
            item->shown = ending->first->exited || ending->first->ending == ENDING_EXEC
                              ? VIZ_IN_FULL
                              : VIZ_ALWAYS;
        if (i < ENDINGS_SHOWN)
            tell_ending(context, ending, item);
        const struct viz_frame *site = fatal_site(context, ending->first);
        viz_field(item, "site", NULL, site ? viz_frame(site) : viz_null());
        viz_field(item, "stack", i < ENDINGS_SHOWN ? "Stack" : NULL,
                  site ? viz_stack(context_stack(context, ending->first->fatal_stack))
                       : viz_null());
    }
    if (endings->len > ENDINGS_SHOWN)
        viz_paragraph(section, VIZ_MUTED, "Others ended in %s.",
                      VIZ_COUNTED(endings->len - ENDINGS_SHOWN, "further ways"));
}

GPtrArray *overview_sampling(const struct context *context)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    if (context->heap_sample_bytes)
        g_ptr_array_add(
            texts,
            g_strdup_printf("Heap figures are estimates: one block was recorded in about every %s, "
                            "and the others were not checked.",
                            VIZ_WORDS(viz_bytes(context->heap_sample_bytes))));
    if (context->object_sample < 1)
        g_ptr_array_add(
            texts, g_strdup_printf("Object figures are estimates: %s of the objects were recorded, "
                                   "and the others were not checked.",
                                   VIZ_WORDS(viz_share(context->object_sample))));
    if (context->caller_only)
        g_ptr_array_add(
            texts,
            g_strdup("Only callers were recorded: counts are exact, but a site may be a wrapper."));
    return texts;
}

GPtrArray *overview_notes(struct context *context)
{
    return remarks(context, false);
}

static void list_texts(struct viz_node *list, enum viz_emphasis emphasis, const GPtrArray *texts)
{
    for (unsigned i = 0; texts && i < texts->len; i++)
        viz_paragraph(list, emphasis, "%s", (char *)texts->pdata[i]);
}

bool overview_show_brief(struct context *context, struct viz_node *section)
{
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    g_autoptr(GPtrArray) sampling = overview_sampling(context);
    viz_field(section, "estimated", NULL, viz_flag(context_is_sampled(context)));
    list_texts(section, VIZ_CAUTION, sampling);
    viz_field(section, "complete", NULL, viz_flag(gaps->len == 0));
    list_texts(viz_list(section, "gaps", "The record is incomplete"), VIZ_CAUTION, gaps);
    return gaps->len == 0;
}

bool overview_show(struct context *context, const GPtrArray *notes, struct viz_node *section)
{
    struct totals totals = heap_totals(context);
    g_autofree char *words = describe_totals(context, totals);
    g_autofree char *older = overview_older(context);
    viz_paragraph(section, VIZ_PLAIN, "%s %s for %s: %s.", context->command,
                  older ? "was recorded" : "ran", VIZ_WORDS(viz_duration(context->duration_ns)),
                  words);
    if (older)
        viz_paragraph(section, VIZ_PLAIN, "%s.", older);
    viz_field(section, "command", NULL, viz_text(context->command));
    viz_field(section, "duration_ns", NULL, viz_duration(context->duration_ns));
    viz_field(section, "allocations", NULL, viz_count(totals.allocations));
    viz_field(section, "peak_heap_bytes", NULL, viz_bytes(totals.peak_bytes));
    viz_field(section, "live_heap_bytes", NULL, viz_bytes(totals.live_bytes));
    viz_field(section, "older_bytes", NULL,
              older ? viz_bytes(older_memory(context).older_bytes) : viz_null());
    viz_field(section, "processes", NULL, viz_count(context->processes->len));
    resident_show(context, section);
    show_endings(context, section);
    bool complete = overview_show_brief(context, section);

    g_autoptr(GPtrArray) recorded = overview_notes(context);
    struct viz_node *list = viz_list(section, "notes", "Notes");
    list->role = VIZ_NOTES;
    list_texts(list, VIZ_PLAIN, recorded);
    list_texts(list, VIZ_PLAIN, notes);
    return complete;
}
