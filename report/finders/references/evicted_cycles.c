/* ref-cycle, where nothing of the cycle is left at the end. */
#include "finders/references/evicted_cycles.h"

#include "analyses/holdings/causes.h"
#include "core/stack_lines.h"
#include "finders/references/evicted_cycles.sql.h"

/* If the unload function kept the handles, they are still there and have their own finding. */
static bool is_reported(struct holdings *holdings, const struct viz_stack *take)
{
    EACH_POINTER (const struct cause, cause, causes_of(holdings)->all)
        if (stack_has(take, cause->line))
            return true;
    return false;
}

static char *describe(const struct finding *finding)
{
    return g_strdup_printf("%s stayed alive only through a cycle, until the table was freed; the "
                           "reference taken here closed it",
                           VIZ_COUNTED(finding->count, "resources"));
}

void find_evicted_cycles(struct context *context, struct findings *findings)
{
    EACH_ROW (row, sql_cycles(context->record)) {
        const struct viz_stack *take = context_stack(context, row->stack);
        if (is_reported(holdings_at_end(context), take))
            continue;
        struct finding *finding =
            findings_add(findings, KIND_REF_CYCLE, (uint32_t)row->process, take);
        finding->site = first_line(context, (uint32_t)row->stack);
        finding->type = context_text(context, row->type);
        finding->count = row->count;
        finding->bytes = row->bytes;
        finding->describe = describe;
        finding->advice = g_strdup("Make one of the handles weak, with track_downgrade.");
        g_ptr_array_add(finding->explained_stacks,
                        (void *)context_stack(context, row->origin_stack));
        finding_add_stack(finding, "holder_ended_stack", "table freed",
                          context_stack(context, row->ended_stack));
    }
}
