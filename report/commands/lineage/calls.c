/* Reads an object's history. */
#include "commands/lineage/calls.h"

#include "commands/lineage/calls.sql.h"

GArray *calls_load(const struct holdings *holdings, uint32_t object, unsigned most)
{
    struct context *context = holdings->context;
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call));
    EACH_ROW (row, sql_calls(context->record, object_at(holdings, object)->id, most)) {
        uint32_t stack = (uint32_t)row->stack;
        struct call call = {context_text(context, row->action ?: "call"), row->frame,
                            first_line(context, stack), context_stack(context, stack)};
        g_array_append_val(calls, call);
    }
    return calls;
}
