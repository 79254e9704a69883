/* lost: heap blocks that the scan could not reach, under the roots from which they hang. */
#include "analyses/receivers.h"
#include "core/arrays.h"
#include "core/next_step.h"
#include "core/site.h"
#include "core/stack_lines.h"
#include "core/tables.h"
#include "finders/list.h"
#include "finders/lost/coverage.h"
#include "finders/lost/library_losses.h"
#include "finders/lost/lost.sql.h"
#include "finders/lost/strays.h"

enum { MOST_ROWS = 8 };

/* The blocks that one site's lost roots lead to. */
struct part {
    const struct viz_stack *stack;
    int64_t roots, count, bytes;
};

static char *describe(const struct finding *finding)
{
    if (finding->library)
        return g_strdup_printf("%s lost %s of its own: %s", finding->library,
                               VIZ_COUNTED(finding->count, "blocks"),
                               VIZ_WORDS(viz_bytes(finding->bytes)));
    return g_strdup_printf("%s allocated here can no longer be reached: %s lost",
                           VIZ_COUNTED(finding->count, "blocks"),
                           VIZ_WORDS(viz_bytes(finding->bytes)));
}

/* The innermost line of the user's that tells these blocks from their root. */
static const struct viz_frame *own_line(const struct finding *finding, const struct part *part)
{
    const struct viz_frame *best = site_of(part->stack);
    for (size_t i = 0; i < part->stack->count; i++) {
        const struct viz_frame *frame = part->stack->frames[i];
        if (frame_owner(frame) == frame_owner(best) && !stack_has(finding->stack, frame))
            return frame;
    }
    return finding->site;
}

static void show_parts(struct finding *finding, const GArray *parts,
                       const struct site_chooser *chooser)
{
    static const struct viz_column columns[] = {{"bytes", "bytes"},
                                                {"count", "blocks"},
                                                {"root_count", "roots"},
                                                {"site", "allocated by"},
                                                {0}};
    int64_t blocks = 0;
    for (unsigned i = 0; i < parts->len; i++)
        blocks += g_array_index(parts, struct part, i).count;
    struct viz_node *table = table_for(blocks == finding->count ? FOR_PROGRAMS : FOR_BOTH,
                                       finding->details, "lost_blocks", "lost with it", columns);
    table->shown = VIZ_IN_FULL;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        const struct viz_frame *site = site_chooser_pick(chooser, part->stack);
        if (i < MOST_ROWS && own_line(finding, part) != finding->site)
            table->shown = VIZ_ALWAYS;
        if (i < MOST_ROWS)
            VIZ_ROW(table, viz_bytes(part->bytes), viz_count(part->count), viz_count(part->roots),
                    viz_frame(own_line(finding, part)));
        if (site && !part->roots)
            g_ptr_array_add(finding->explains, (void *)site);
    }
    if (parts->len > MOST_ROWS)
        viz_paragraph(finding->details, VIZ_MUTED, "And blocks of %s.",
                      VIZ_COUNTED(parts->len - MOST_ROWS, "more stacks"))
            ->shown = VIZ_IN_FULL;
}

/* Whether the user's code called the allocator, or one function like strdup. */
static bool is_result_of_call(const struct viz_stack *stack)
{
    const struct viz_frame *site = site_of(stack);
    return stack->frames[0] == site || stack->frames[1] == site ||
           g_strcmp0(stack->frames[0]->module, site->module) == 0;
}

static char *advice_for(const struct finding *finding, const struct viz_frame *producer)
{
    if (finding->site != producer && producer)
        return g_strdup_printf("This line gets the block from %s, and some path from here drops "
                               "it. Free it there, or hand it on.",
                               VIZ_WORDS(viz_frame(producer)));
    return g_strdup("Find the path on which the last pointer is overwritten, goes out of scope, or "
                    "is freed with the block that holds it.");
}

static struct finding *begin_finding(struct context *context, struct findings *findings,
                                     const struct losses_row *row,
                                     const struct site_chooser *chooser)
{
    const struct viz_stack *stack = context_stack(context, row->root_stack);
    struct finding *finding = findings_add(findings, KIND_LOST, (uint32_t)row->process, stack);
    const struct viz_frame *producer = site_chooser_pick(chooser, stack);
    finding->site = receiver_of(context, stack, producer, RECEIVED_BLOCK);
    /* What a library makes deep inside is only presumed to be the result of the call. */
    if (finding->site != producer && !is_result_of_call(stack))
        finding->confidence = CONFIDENCE_INFERRED;
    finding->tag = context_text(context, row->tag);
    finding->describe = describe;
    finding->advice = advice_for(finding, producer);
    if (row->doubt) {
        finding->severity = VIZ_SEVERITY_WARNING;
        finding->confidence = CONFIDENCE_INFERRED;
    }
    viz_field(finding->details, "doubt", "uncertain because", viz_text(row->doubt));
    const struct first_mark_row *first =
        sql_first_mark(context->record, finding->process, row->root_site);
    viz_field(finding->details, "first_lost_mark", "first seen lost at the mark",
              viz_text(first ? first->mark : NULL));
    finding->is_after_final_check =
        sql_missed_by_check(context->record, finding->process, FINAL_CHECK_MARK, row->root_site);
    return finding;
}

static void add_findings(struct context *context, struct findings *findings,
                         const struct losses_row *row)
{
    struct site_chooser *chooser = site_chooser_new(context);
    EACH_ROW (site, sql_sites(context->record))
        site_chooser_add(chooser, context_stack(context, site->stack), site->is_lost);
    struct library_calls *calls = library_calls_new(context);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    for (; row; g_array_set_size(parts, 0)) {
        struct finding *finding = begin_finding(context, findings, row, chooser);
        int64_t root_site = row->root_site;
        do {
            struct part part = {context_stack(context, row->stack), row->roots, row->count,
                                row->bytes};
            finding->count += part.roots;
            finding->bytes += part.bytes;
            g_array_append_val(parts, part);
            g_ptr_array_add(finding->explained_stacks, (void *)part.stack);
            if (row->in_cycle)
                g_ptr_array_add(finding->cycle_stacks, (void *)part.stack);
        } while ((row = NEXT_ROW(row)) && row->root_site == root_site);
        show_parts(finding, parts, chooser);
        judge_library_loss(context, calls, root_site, finding);
    }
    library_calls_free(calls);
    site_chooser_free(chooser);
}

static void note_orphans(struct context *context, struct findings *findings)
{
    const struct orphans_row *row = sql_orphans(context->record);
    if (row)
        findings_note(findings,
                      "Objects that only a runtime's list of all objects leads to, as from %s, "
                      "seem to have %s too many. For the line that took them: %s",
                      VIZ_WORDS(viz_frame(site_of(context_stack(context, row->stack)))),
                      VIZ_COUNTED(row->surplus, "references"), next_step_running(context, "hunt"));
}

void find_lost(struct context *context, struct findings *findings)
{
    coverage_say(context, findings);
    const struct losses_row *row = sql_losses(context->record);
    if (row)
        add_findings(context, findings, row);
    find_strays(context, findings);
    note_orphans(context, findings);
}
