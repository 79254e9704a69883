/* lost: heap blocks that the scan could not reach, under the roots from which they hang. */
#include "core/arrays.h"
#include "core/site.h"
#include "core/stack_lines.h"
#include "core/tables.h"
#include "finders/list.h"
#include "finders/lost/coverage.h"
#include "finders/lost/library_losses.h"
#include "finders/lost/lost.sql.h"

enum { ROOT_SITE, PROCESS, DOUBT, ROOT_STACK, TAG, STACK, ROOTS, COUNT, BYTES };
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
    struct viz_node *table =
        table_for(blocks == finding->count ? FOR_PROGRAMS : FOR_BOTH, finding->details,
                  "lost_blocks", "The roots, and what only they point to", columns);
    for (unsigned i = 0; i < parts->len; i++) {
        const struct part *part = &g_array_index(parts, struct part, i);
        const struct viz_frame *site = site_chooser_pick(chooser, part->stack);
        if (i < MOST_ROWS)
            VIZ_ROW(table, viz_bytes(part->bytes), viz_count(part->count), viz_count(part->roots),
                    viz_frame(own_line(finding, part)));
        if (site && !part->roots)
            g_ptr_array_add(finding->explains, (void *)site);
    }
    if (parts->len > MOST_ROWS)
        viz_paragraph(finding->details, VIZ_MUTED, "And blocks of %s.",
                      VIZ_COUNTED(parts->len - MOST_ROWS, "more stacks"));
}

static struct finding *begin_finding(struct context *context, struct findings *findings,
                                     struct query *row, const struct site_chooser *chooser)
{
    const struct viz_stack *stack = context_stack(context, query_int(row, ROOT_STACK));
    struct finding *finding =
        findings_add(findings, KIND_LOST, (uint32_t)query_int(row, PROCESS), stack);
    finding->site = site_chooser_pick(chooser, stack);
    finding->tag = context_text(context, query_text(row, TAG));
    finding->describe = describe;
    finding->advice = g_strdup("Find the path on which the last pointer is overwritten, goes out "
                               "of scope, or is freed with the block that holds it. Blocks that "
                               "own each other, as through shared_ptr, are lost together.");
    if (!query_is_null(row, DOUBT)) {
        finding->severity = VIZ_SEVERITY_WARNING;
        finding->confidence = CONFIDENCE_INFERRED;
    }
    viz_field(finding->details, "doubt", "uncertain because", viz_text(query_text(row, DOUBT)));
    struct query *mark = record_query(context->record, SQL_first_mark, "ui", finding->process,
                                      query_int(row, ROOT_SITE));
    viz_field(finding->details, "first_lost_mark", "first seen lost at the mark",
              viz_text(query_next(mark) ? query_text(mark, 0) : NULL));
    return finding;
}

static void add_findings(struct context *context, struct findings *findings, struct query *row)
{
    struct site_chooser *chooser = site_chooser_new(context);
    for (struct query *site = record_query(context->record, SQL_sites, ""); query_next(site);)
        site_chooser_add(chooser, context_stack(context, query_int(site, 0)), query_int(site, 1));
    struct library_calls *calls = library_calls_new(context);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    for (bool has_row = true; has_row; g_array_set_size(parts, 0)) {
        struct finding *finding = begin_finding(context, findings, row, chooser);
        int64_t root_site = query_int(row, ROOT_SITE);
        do {
            struct part part = {context_stack(context, query_int(row, STACK)),
                                query_int(row, ROOTS), query_int(row, COUNT),
                                query_int(row, BYTES)};
            finding->count += part.roots;
            finding->bytes += part.bytes;
            g_array_append_val(parts, part);
            g_ptr_array_add(finding->explained_stacks, (void *)part.stack);
        } while ((has_row = query_next(row)) && query_int(row, ROOT_SITE) == root_site);
        show_parts(finding, parts, chooser);
        judge_library_loss(context, calls, root_site, finding);
    }
    library_calls_free(calls);
    site_chooser_free(chooser);
}

void find_lost(struct context *context, struct findings *findings)
{
    coverage_say(context, findings);
    struct query *row = record_query(context->record, SQL_losses, "");
    if (query_next(row))
        add_findings(context, findings, row);
}
