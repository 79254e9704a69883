/* Lists the scan's holders in the form of owners. */
#include "commands/why/scanned.h"

#include "analyses/block_holders.h"
#include "analyses/owners/subject.h"
#include "commands/why/scanned.sql.h"
#include "core/site.h"

const char *scanned_why_no_more(struct context *context)
{
    const struct scans_row *row = sql_scans(context->record);
    if (context->heap_sample_bytes)
        return "A sampled run has no heap snapshots";
    if (record_progress(context->record) == RECORD_RUNNING)
        return "The run has no heap snapshot yet";
    if (!row || !row->total)
        return "The heap was never scanned, as with --scan off or when the program is killed";
    if (row->failed < row->total)
        return "The record has no heap snapshots: nothing was left on the heap, the program is the "
               "system's and has no debug information, or libtrack 0.1 recorded it";
    g_autofree char *words = g_strconcat("The heap could not be scanned: ", row->failure, NULL);
    return context_text(context, words);
}

static void show_entry(const struct holders_row *row, struct heap_holder holder,
                       const struct viz_frame *site, struct viz_node *owners)
{
    bool is_global = g_strcmp0(holder.kind, root_kind_words[ROOT_GLOBAL]) == 0;
    struct viz_node *entry = viz_section(owners, NULL, NULL);
    struct viz_node *step = viz_section(viz_list(entry, "path", NULL), NULL, NULL);
    viz_field(step, "type", NULL, viz_null());
    viz_field(step, "field", NULL, viz_text(is_global ? holder.name : NULL));
    if (!is_global) {
        viz_field(step, "root", NULL, viz_text(holder.kind));
        viz_field(step, "name", NULL, viz_text(holder.name));
    }
    viz_field(entry, "type", NULL, viz_null());
    viz_field(entry, "count", NULL, viz_count(row->count));
    viz_field(entry, "bytes", NULL, viz_bytes(row->bytes));
    viz_field(entry, "held_bytes", NULL, viz_bytes(row->bytes));
    viz_field(entry, "root", NULL, viz_text(holder.kind));
    viz_field(entry, "site", NULL, viz_frame(site));
}

int64_t scanned_show(struct context *context, const char *line, const char *mark, unsigned limit,
                     struct viz_node *parent, struct viz_node *owners)
{
    static const struct viz_column columns[] = {
        {NULL, "size"}, {NULL, "blocks"}, {NULL, "site"}, {NULL, "held by"}, {0}};
    struct viz_node *table = viz_table(parent, NULL, "Holders that the scan found", columns);
    int64_t rows = 0;
    EACH_ROW (row, sql_holders(context->record, mark)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        if ((line && !subject_fits_stack(line, stack)) || rows++ >= limit)
            continue;
        struct heap_holder holder = heap_holder_in_scan(context, row->site, row->scan);
        VIZ_ROW(table, viz_bytes(row->bytes), viz_count(row->count),
                viz_frame(site_of_memory(stack)), viz_text(holder.words));
        show_entry(row, holder, site_of_memory(stack), owners);
    }
    return rows;
}
