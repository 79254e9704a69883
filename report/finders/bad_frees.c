/* over-release for blocks: freed twice, or freed without having been allocated. */
#include "core/site.h"
#include "core/stack_lines.h"
#include "finders/bad_frees.sql.h"
#include "finders/list.h"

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

static void add_finding(struct context *context, struct findings *findings,
                        const struct bad_frees_row *row, const struct site_chooser *chooser)
{
    const struct viz_stack *stack = context_stack(context, row->stack);
    const struct viz_stack *ended = context_stack(context, row->ended_stack);
    struct finding *finding =
        findings_add(findings, KIND_OVER_RELEASE, (uint32_t)row->process, stack);
    finding->site = site_chooser_pick(chooser, stack);
    finding->pool = context_text(context, row->pool);
    finding->count = row->count;
    finding->bytes = row->bytes;

    struct viz_stack first_free = stack_above_helpers(ended, stack, finding->site);
    finding->release_site = site_of(&first_free);
    viz_field(finding->details, "problem", NULL, viz_text(misuse_kind_words[row->kind]));
    finding_add_stack(finding, "ended_stack", "first freed", ended);
    finding_add_stack(finding, "origin_stack", "allocated",
                      context_stack(context, row->origin_stack));

    bool is_double = row->kind == MISUSE_DOUBLE_FREE || row->kind == MISUSE_POOL_DOUBLE_FREE;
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
    EACH_ROW (row, sql_bad_frees(context->record)) {
        any = true;
        site_chooser_add(chooser, context_stack(context, row->stack), true);
        site_chooser_add(chooser, context_stack(context, row->ended_stack), false);
    }
    if (any) {
        EACH_ROW (row, sql_good_frees(context->record))
            site_chooser_add(chooser, context_stack(context, row->free_stack), false);
        EACH_ROW (row, sql_bad_frees(context->record))
            add_finding(context, findings, row, chooser);
    }
    site_chooser_free(chooser);
}
