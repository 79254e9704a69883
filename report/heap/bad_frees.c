/* over-release for blocks: freed twice, or freed without having been allocated. */
#include "core/site.h"
#include "core/stack_lines.h"
#include "findings/finders.h"
#include "heap/bad_frees.sql.h"

enum { KIND, PROCESS, POOL, STACK, ENDED_STACK, ORIGIN_STACK, COUNT, BYTES };

static char *in_pool(const struct finding *finding)
{
    return finding->pool ? g_strconcat(" of the pool ", finding->pool, NULL) : g_strdup("");
}

static char *describe_double_free(const struct finding *finding)
{
    g_autofree char *pool = in_pool(finding);
    if (finding->count == 1)
        return g_strdup_printf("double free: a block%s was freed again here", pool);
    return g_strdup_printf("double free: %s here freed a block%s that was already free",
                           VIZ_COUNTED(finding->count, "calls"), pool);
}

static char *describe_invalid_free(const struct finding *finding)
{
    g_autofree char *pool = in_pool(finding);
    return g_strdup_printf("invalid free: %s here freed an address that is not a live block%s",
                           VIZ_COUNTED(finding->count, "calls"), pool);
}

static void add_finding(struct context *context, struct findings *findings, struct query *row,
                        const struct site_chooser *chooser)
{
    const struct viz_stack *stack = context_stack(context, query_int(row, STACK));
    const struct viz_stack *ended = context_stack(context, query_int(row, ENDED_STACK));
    struct finding *finding =
        findings_add(findings, KIND_OVER_RELEASE, (uint32_t)query_int(row, PROCESS), stack);
    finding->site = site_chooser_pick(chooser, stack);
    finding->pool = context_text(context, query_text(row, POOL));
    finding->count = query_int(row, COUNT);
    finding->bytes = query_int(row, BYTES);

    struct viz_stack first_free = stack_above_helpers(ended, stack, finding->site);
    finding->release_site = site_of(&first_free);
    viz_field(finding->details, "problem", NULL, viz_text(query_text(row, KIND)));
    finding_add_stack(finding, "ended_stack", "first freed", ended);
    finding_add_stack(finding, "origin_stack", "allocated",
                      context_stack(context, query_int(row, ORIGIN_STACK)));

    bool is_double = g_str_has_suffix(query_text(row, KIND), "double-free");
    finding->describe = is_double ? describe_double_free : describe_invalid_free;
    finding->advice = g_strdup(
        is_double ? "Decide which of the two places owns the block, and clear the other's pointer."
                  : "Check for a pointer into a block, to the stack or a global, or from another "
                    "allocator.");
}

void find_bad_frees(struct context *context, struct findings *findings)
{
    struct site_chooser *chooser = site_chooser_new(context);
    bool any = false;
    struct query *row = record_query(context->record, SQL_bad_frees, "");
    for (; query_next(row); any = true) {
        site_chooser_add(chooser, context_stack(context, query_int(row, STACK)), true);
        site_chooser_add(chooser, context_stack(context, query_int(row, ENDED_STACK)), false);
    }
    if (any) {
        for (row = record_query(context->record, SQL_good_frees, ""); query_next(row);)
            site_chooser_add(chooser, context_stack(context, query_int(row, 0)), false);
        for (row = record_query(context->record, SQL_bad_frees, ""); query_next(row);)
            add_finding(context, findings, row, chooser);
    }
    site_chooser_free(chooser);
}
