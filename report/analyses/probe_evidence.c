/* Reads what the probes found out. */
#include "analyses/probe_evidence.h"

#include "analyses/probe_evidence.sql.h"
#include "core/glob.h"
#include "core/stacks.h"

static const struct viz_frame *matching_frame(const struct viz_stack *stack, const char *pattern,
                                              bool is_library)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        /* A library may call the program back, and what that allocates is the program's. */
        if (is_library && frame_owner(frame) == OWNER_USER)
            return NULL;
        if (is_library ? frame->module && glob_matches_path(pattern, frame->module)
                       : glob_matches_function(pattern, frame->function))
            return frame;
    }
    return NULL;
}

const struct viz_frame *probes_internal_frame(struct context *context,
                                              const struct viz_stack *stack, bool with_libraries)
{
    const struct viz_frame *found = NULL;
    for (struct query *row = record_query(context->record, SQL_internals, ""); query_next(row);)
        if (!found && (with_libraries || !query_int(row, 1)))
            found = matching_frame(stack, query_text(row, 0), query_int(row, 1));
    return found;
}

bool probes_found_holders(struct context *context, uint32_t process, const char *type)
{
    bool has_rows = false;
    for (struct query *row = record_query(context->record, SQL_kept_stacks, "us", process, type);
         query_next(row);)
        has_rows = true;
    return has_rows;
}
