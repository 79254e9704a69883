/* What a probed library allocates for itself and never frees is not the program's leak. */
#include "core/glob.h"
#include "core/stacks.h"
#include "findings/finders.h"
#include "probes/internals.sql.h"

static bool is_internal(const struct viz_stack *stack, const char *pattern, bool is_library)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        /* A library may call the program back, and what that allocates is the program's. */
        if (is_library && frame_owner(frame) == OWNER_USER)
            return false;
        if (is_library ? frame->module && glob_matches_path(pattern, frame->module)
                       : glob_matches_function(pattern, frame->function))
            return true;
    }
    return false;
}

void find_probed_internals(struct context *context, struct findings *findings)
{
    struct query *query = record_query(context->record, SQL_internals, "");
    while (query_next(query)) {
        const char *pattern = query_text(query, 0);
        for (unsigned i = 0; i < findings->all->len; i++) {
            struct finding *finding = findings->all->pdata[i];
            if (finding->context != context || finding->kind != KIND_LOST ||
                !is_internal(finding->stack, pattern, query_int(query, 1)))
                continue;
            finding->severity = VIZ_SEVERITY_NOTE;
            g_free(finding->advice);
            finding->advice = g_strdup_printf(
                "A probe names %s as a library's own business, which the program cannot free.",
                pattern);
        }
    }
}
