/* The state of each resource of a watched run, and who holds one. */
#include "core/site.h"
#include "watch/parts.h"
#include "watch/resources.sql.h"

void resources_update(struct sight *sight, struct context *context)
{
    enum { ID, KEY, TYPE, BYTES, COPIES, RELOADS, STATE, REUSES, IS_UNREFERENCED };
    GHashTable *items = sight->items[LISTING_RESOURCES];
    for (struct query *row = record_query(context->record, SQL_resources, ""); query_next(row);) {
        struct watched *item = g_hash_table_lookup(items, GSIZE_TO_POINTER(query_int(row, ID)));
        bool is_new = !item;
        if (is_new) {
            item = g_new(struct watched, 1);
            *item = (struct watched){.name = g_strdup(query_text(row, KEY) ?: ""),
                                     .type = g_strdup(query_text(row, TYPE) ?: ""),
                                     .asset = query_int(row, ID)};
            g_hash_table_insert(items, GSIZE_TO_POINTER(item->asset), item);
        }
        enum phase phase = phase_of(query_int(row, STATE), query_int(row, REUSES) > 0);
        if (query_int(row, COPIES) == 0)
            phase = PHASE_RELEASED;
        else if (phase == PHASE_LOADED && query_int(row, IS_UNREFERENCED))
            phase = PHASE_IDLE;
        item->has_changed =
            is_new || phase != item->phase || query_int(row, RELOADS) != item->reloads;
        item->phase = phase;
        item->reloads = query_int(row, RELOADS);
        item->live = (struct amount){query_int(row, COPIES), query_int(row, BYTES)};
    }
}

enum { COUNT, STACK, IS_DEAD, HOLDER_TYPE, HOLDER_KEY, PLACE, PLACE_NAME, PLACE_STACK };

static void append_holder(GString *line, struct context *context, struct query *row)
{
    const char *type = query_text(row, HOLDER_TYPE), *key = query_text(row, HOLDER_KEY);
    const char *place = query_text(row, PLACE), *name = query_text(row, PLACE_NAME);
    const struct viz_frame *origin = site_of(context_stack(context, query_int(row, PLACE_STACK)));
    if (type || key)
        g_string_append_printf(line, " held by %s%s%s", type ?: "", type && key ? " " : "",
                               key ?: "");
    else if (place && name)
        g_string_append_printf(line, " held in the %s %s", place, name);
    else if (origin)
        g_string_append_printf(line, " held in a block from %s", VIZ_WORDS(viz_frame(origin)));
    else
        g_string_append(line, " with no named holder");
    if (query_int(row, IS_DEAD))
        g_string_append(line, " (which has ended)");
}

GPtrArray *sight_holders(const struct sight *sight, const struct watched *resource)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    struct context *context = context_open(sight->path, sight->settings, &error);
    if (context) {
        struct query *row = record_query(context->record, SQL_holders, "i", resource->asset);
        while (query_next(row)) {
            GString *line = g_string_new(VIZ_COUNTED(query_int(row, COUNT), "references"));
            append_holder(line, context, row);
            g_ptr_array_add(lines, g_string_free(line, FALSE));
            const struct viz_frame *site = site_of(context_stack(context, query_int(row, STACK)));
            if (site)
                g_ptr_array_add(lines,
                                g_strconcat("    taken at ", VIZ_WORDS(viz_frame(site)), NULL));
        }
        record_check(context->record, &error);
        context_close(context);
    }
    if (error || lines->len == 0)
        g_ptr_array_add(lines, g_strdup(error ? error->message : "Nothing holds it."));
    return lines;
}
