/* ref-cycle, where nothing of the cycle is left at the end. */
#include "references/evicted_cycles.h"

#include "core/stack_lines.h"
#include "holdings/causes.h"
#include "references/evicted_cycles.sql.h"

enum { PROCESS, TYPE, STACK, ENDED_STACK, ORIGIN_STACK, COUNT, BYTES };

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
    for (struct query *row = record_query(context->record, SQL_cycles, ""); query_next(row);) {
        const struct viz_stack *take = context_stack(context, query_int(row, STACK));
        if (is_reported(holdings_at_end(context), take))
            continue;
        struct finding *finding =
            findings_add(findings, KIND_REF_CYCLE, (uint32_t)query_int(row, PROCESS), take);
        finding->site = first_line(context, (uint32_t)query_int(row, STACK));
        finding->type = context_text(context, query_text(row, TYPE));
        finding->count = query_int(row, COUNT);
        finding->bytes = query_int(row, BYTES);
        finding->describe = describe;
        finding->advice = g_strdup("Make one of the handles weak, with track_downgrade.");
        g_ptr_array_add(finding->explained_stacks,
                        (void *)context_stack(context, query_int(row, ORIGIN_STACK)));
        finding_add_stack(finding, "holder_ended_stack", "table freed",
                          context_stack(context, query_int(row, ENDED_STACK)));
    }
}
