/* Reads an object's history. */
#include "lineage/calls.h"

#include "lineage/calls.sql.h"

GArray *calls_load(const struct holdings *holdings, uint32_t object, unsigned most)
{
    enum { ACTION, STACK, FRAME };
    struct context *context = holdings->context;
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call));
    struct query *row =
        record_query(context->record, SQL_calls, "iu", object_at(holdings, object)->id, most);
    while (query_next(row)) {
        uint32_t stack = (uint32_t)query_int(row, STACK);
        struct call call = {context_text(context, query_text(row, ACTION) ?: "call"),
                            query_int(row, FRAME), first_line(context, stack),
                            context_stack(context, stack)};
        g_array_append_val(calls, call);
    }
    return calls;
}
