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
    EACH_ROW (row, sql_internals(context->record))
        if (!found && (with_libraries || !row->is_library))
            found = matching_frame(stack, row->pattern, row->is_library);
    return found;
}

bool probes_found_holders(struct context *context, uint32_t process, const char *type)
{
    return sql_kept_stacks(context->record, process, type) != NULL;
}
