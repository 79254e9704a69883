/* A reference in Lua's registry keeps memory that Lua allocated, wherever the script ran. */
#include "analyses/probe_evidence.h"
#include "core/glob.h"
#include "core/site.h"
#include "finders/stairs/stairs.h"

#include <string.h>

static bool is_of_lua(const struct viz_frame *frame)
{
    static const char *const functions[] = {"lua_[cgnprs]*", "lua[A-Z]_*", "lj_*"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (glob_matches_function(functions[i], frame->function))
            return true;
    return frame->module && glob_matches_path("liblua*.so*", frame->module);
}

static bool is_allocator(const struct viz_frame *frame)
{
    return frame->function &&
           (strcasestr(frame->function, "alloc") || g_str_has_prefix(frame->function, "luaM_"));
}

/* Lua calls the program's code to allocate for it, and else because a script called that. */
static bool was_allocated_by_lua(const struct viz_stack *stack)
{
    bool is_for_program = false;
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (is_of_lua(frame))
            return !is_for_program || is_allocator(frame);
        if (frame_owner(frame) < OWNER_LIBRARY)
            is_for_program = !is_allocator(frame) &&
                             !(i + 1 < stack->count && is_allocator(stack->frames[i + 1]));
    }
    return false;
}

bool stair_is_script_memory(struct context *context, const struct stair *leader,
                            const struct stair *other)
{
    const struct stair_source *own = stair_source(leader), *theirs = stair_source(other);
    /* A few references that come late must not take the blame for steady growth. */
    return own->matter == MATTER_OBJECTS && probes_type_is_of_script(own->type) &&
           matter_is_block(theirs->matter) && !leader->is_filling &&
           leader->staircase->steps * 2 >= other->staircase->steps &&
           was_allocated_by_lua(context_stack(context, theirs->stack));
}
