/*
 * A true retain() makes every take of its type, on one line, except the first in the function that
 * creates the object. So level_release(), which is one release among many, keeps its line.
 */
#include "references/helpers.h"

#include "core/site.h"
#include "references/helpers.sql.h"

enum { CREATIONS };

static void review_lines(GHashTable *lines)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) all = g_hash_table_get_keys(lines);
    bool is_bypassed = false;
    for (const GList *at = all; at; at = at->next) {
        const struct viz_frame *line = at->data;
        is_bypassed |=
            frame_role(line) == NAME_PLAIN || !g_hash_table_add(functions, (void *)line->function);
    }
    for (const GList *at = all; at && is_bypassed; at = at->next)
        if (frame_role(at->data) == NAME_COUNTS)
            frame_set_role(at->data, NAME_PLAIN);
    g_hash_table_remove_all(lines);
}

void helpers_review(struct context *context)
{
    g_autoptr(GHashTable) creators = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    const char *last_type = NULL;
    int64_t last_action = CREATIONS;
    for (struct query *row = record_query(context->record, SQL_stacks, ""); query_next(row);) {
        const char *type = context_text(context, query_text(row, 0));
        int64_t action = query_int(row, 1);
        if (type != last_type || action != last_action)
            review_lines(lines);
        last_type = type;
        last_action = action;
        const struct viz_frame *line = site_of(context_stack(context, query_int(row, 2)));
        if (!line || frame_role(line) == NAME_SMART_POINTER)
            continue;
        if (action == CREATIONS)
            g_hash_table_add(creators, (void *)line->function);
        else if (!g_hash_table_contains(creators, line->function))
            g_hash_table_add(lines, (void *)line);
        else if (frame_role(line) == NAME_COUNTS)
            frame_set_role(line, NAME_PLAIN);
    }
    review_lines(lines);
}
