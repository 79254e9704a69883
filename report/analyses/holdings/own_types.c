/* Looks up the objects' heap blocks in the typed snapshots. */
#include "analyses/holdings/own_types.h"

#include "analyses/holdings/own_types.sql.h"

static const char *find_own_type(struct context *context, const struct source *source)
{
    if (!source->type || !source->block_stack ||
        !sql_guessing_probes(context->record, source->type))
        return NULL;
    const char *type = NULL;
    unsigned types = 0;
    EACH_ROW (row, sql_block_types(context->record, source->process, source->block_stack)) {
        type = context_text(context, row->type);
        types++;
    }
    return types == 1 ? type : NULL;
}

const char *own_type_of(const struct holdings *holdings, uint32_t object)
{
    struct source *source = object_source(holdings, object);
    if (!source->knows_own_type)
        source->own_type = find_own_type(holdings->context, source);
    source->knows_own_type = true;
    return source->own_type;
}
