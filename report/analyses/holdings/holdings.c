/* Looks up the objects, sources and places of loaded holdings. */
#include "analyses/holdings/holdings.h"

#include "analyses/holdings/holdings.sql.h"
#include "core/site.h"

/* Ids mostly rise evenly, so a guess by proportion comes close. */
static uint32_t find_by_id(const GArray *items, int64_t id, int64_t (*id_at)(const GArray *, guint))
{
    int64_t low = 0, high = (int64_t)items->len - 1;
    for (unsigned step = 0; low <= high; step++) {
        int64_t first = id_at(items, low), last = id_at(items, high);
        if (id < first || id > last)
            break;
        if ((uint64_t)last - (uint64_t)first == (uint64_t)(high - low))
            return (uint32_t)(low + id - first);
        double part = step % 2 || first == last
                          ? 0.5
                          : ((double)id - (double)first) / ((double)last - (double)first);
        int64_t middle = low + (int64_t)(part * (double)(high - low) + 0.5);
        int64_t found = id_at(items, middle);
        if (found == id)
            return (uint32_t)middle;
        if (found < id)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return NO_INDEX;
}

static int64_t source_id(const GArray *sources, guint index)
{
    const struct source *source = &g_array_index(sources, struct source, index);
    return source->kind == SOURCE_INFERRED ? UINT32_MAX : source->id;
}

static int64_t object_id(const GArray *objects, guint index)
{
    return g_array_index(objects, struct tracked, index).id;
}

uint32_t holdings_find_source(const struct holdings *holdings, int64_t id)
{
    return find_by_id(holdings->sources, id, source_id);
}

uint32_t holdings_find_object(const struct holdings *holdings, int64_t id)
{
    return find_by_id(holdings->objects, id, object_id);
}

const struct place *holdings_place(const struct holdings *holdings, uint32_t id)
{
    return id ? g_hash_table_lookup(holdings->places, GUINT_TO_POINTER(id)) : NULL;
}

const char *holdings_key(const struct holdings *holdings, uint32_t object)
{
    struct context *context = holdings->context;
    const struct key_row *row = sql_key(context->record, object_at(holdings, object)->id);
    return row ? context_text(context, row->key) : NULL;
}

const struct viz_frame *first_line(struct context *context, uint32_t stack)
{
    const struct viz_frame *line = NULL;
    site_lines(context_stack(context, stack), true, &line, 1);
    return line;
}

const struct viz_frame *source_line(const struct holdings *holdings, struct source *source)
{
    if (!source->line && source->stack)
        source->line = first_line(holdings->context, source->stack);
    return source->line;
}
