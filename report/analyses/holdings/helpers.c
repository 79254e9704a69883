/*
 * A true retain() makes every take of its type, on one line, except the first in the function that
 * creates the object. So level_release(), which is one release among many, keeps its line.
 */
#include "analyses/holdings/helpers.h"

#include "analyses/holdings/helpers.sql.h"
#include "core/site.h"

enum { CREATIONS, TAKES };
enum { MOST_POINTER_FRAMES = 8 };

static void add_innermost(GHashTable *frames, const struct viz_stack *stack)
{
    for (size_t i = 0; i < MIN(stack->count, MOST_POINTER_FRAMES); i++)
        g_hash_table_add(frames, (void *)stack->frames[i]);
}

/* A smart pointer also releases. A template whose constructor only takes is the program's own. */
static void review_pointers(GHashTable *takers, GHashTable *releasers)
{
    g_autoptr(GHashTable) classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) releasing = g_hash_table_get_keys(releasers);
    for (const GList *at = releasing; at; at = at->next) {
        char *class = name_doubtful_pointer(((const struct viz_frame *)at->data)->function);
        if (class)
            g_hash_table_add(classes, class);
    }
    g_autoptr(GList) taking = g_hash_table_get_keys(takers);
    for (const GList *at = taking; at; at = at->next) {
        const struct viz_frame *frame = at->data;
        g_autofree char *class =
            frame_role(frame) == NAME_SMART_POINTER ? name_doubtful_pointer(frame->function) : NULL;
        if (class && !g_hash_table_contains(classes, class))
            frame_set_role(frame, NAME_PLAIN);
    }
}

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
    if (context->has_reviewed_helpers)
        return;
    context->has_reviewed_helpers = true;
    g_autoptr(GHashTable) creators = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) takers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) releasers = g_hash_table_new(NULL, NULL);
    const char *last_type = NULL;
    int64_t last_action = CREATIONS;
    EACH_ROW (row, sql_stacks(context->record)) {
        const char *type = context_text(context, row->type);
        int64_t action = row->action;
        if (type != last_type || action != last_action)
            review_lines(lines);
        last_type = type;
        last_action = action;
        const struct viz_stack *stack = context_stack(context, row->stack);
        if (action != CREATIONS)
            add_innermost(action == TAKES ? takers : releasers, stack);
        const struct viz_frame *line = site_of(stack);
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
    review_pointers(takers, releasers);
}
