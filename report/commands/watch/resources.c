/* The state of each resource of a watched run, and who holds one. */
#include "commands/watch/parts.h"
#include "commands/watch/resources.sql.h"
#include "core/site.h"

void resources_update(struct sight *sight, struct context *context)
{
    GHashTable *items = sight->items[LISTING_RESOURCES];
    EACH_ROW (row, sql_resources(context->record)) {
        struct watched *item = g_hash_table_lookup(items, GSIZE_TO_POINTER(row->id));
        bool is_new = !item;
        if (is_new) {
            item = g_new(struct watched, 1);
            *item = (struct watched){.name = g_strdup(row->key ?: ""),
                                     .type = g_strdup(row->type ?: ""),
                                     .asset = row->id};
            g_hash_table_insert(items, GSIZE_TO_POINTER(item->asset), item);
        }
        enum phase phase = phase_of(row->state, row->reuses > 0);
        if (row->live_copies == 0)
            phase = PHASE_RELEASED;
        else if (phase == PHASE_LOADED && row->is_unreferenced)
            phase = PHASE_IDLE;
        item->has_changed = is_new || phase != item->phase || row->reloads != item->reloads;
        item->phase = phase;
        item->reloads = row->reloads;
        item->live = (struct amount){row->live_copies, row->bytes};
    }
}

static void append_holder(GString *line, struct context *context, const struct holders_row *row)
{
    const char *type = row->type, *key = row->key;
    const char *place = row->place, *name = row->place_name;
    const struct viz_frame *origin = site_of(context_stack(context, row->place_stack));
    if (type || key)
        g_string_append_printf(line, " held by %s%s%s", type ?: "", type && key ? " " : "",
                               key ?: "");
    else if (place && name)
        g_string_append_printf(line, " held in the %s %s", place, name);
    else if (origin)
        g_string_append_printf(line, " held in a block from %s", VIZ_WORDS(viz_frame(origin)));
    else
        g_string_append(line, " with no named holder");
    if (row->holder_dead)
        g_string_append(line, " (which has ended)");
}

GPtrArray *sight_holders(const struct sight *sight, const struct watched *resource)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    struct context *context = context_open(sight->path, sight->settings, &error);
    if (context) {
        EACH_ROW (row, sql_holders(context->record, resource->asset)) {
            GString *line = g_string_new(VIZ_COUNTED(row->count, "references"));
            append_holder(line, context, row);
            g_ptr_array_add(lines, g_string_free(line, FALSE));
            const struct viz_frame *site = site_of(context_stack(context, row->stack));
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
