/*
 * Grows a flame graph from its root, the largest box first, and stops when the page has no more
 * room. The many small stacks are thus never followed to their ends.
 */
#include "html/flame.h"

#include <string.h>

enum { MOST_BOXES = 12000, MOST_FUNCTIONS = 3000, MOST_LINES = 24000, MOST_LINES_OF_BOX = 1000 };

/* A box that may yet be drawn, and the rows that pass through it. */
struct candidate {
    struct flame_box box;
    size_t depth;
    GPtrArray *rows; /* of their first cell */
};

static guint hash_function(const void *key)
{
    const struct viz_frame *frame = key;
    return frame->function ? g_str_hash(frame->function) : (guint)frame->offset;
}

static gboolean is_same_function(const void *left, const void *right)
{
    const struct viz_frame *a = left, *b = right;
    return a == b || (a->function && g_strcmp0(a->function, b->function) == 0 &&
                      g_strcmp0(a->file, b->file) == 0 && g_strcmp0(a->module, b->module) == 0);
}

static struct candidate *candidate_new(unsigned parent, const struct viz_frame *frame, size_t depth)
{
    struct candidate *candidate = g_new(struct candidate, 1);
    *candidate = (struct candidate){{parent, frame, 0}, depth, g_ptr_array_new()};
    return candidate;
}

static void candidate_add(struct candidate *candidate, const struct viz_value *row)
{
    candidate->box.value += row[1].integer;
    g_ptr_array_add(candidate->rows, (void *)row);
}

static void candidate_free(void *candidate)
{
    g_ptr_array_unref(((struct candidate *)candidate)->rows);
    g_free(candidate);
}

static int largest_first(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct candidate *a = left, *b = right;
    if (a->box.value != b->box.value)
        return a->box.value > b->box.value ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static void offer_callees(GSequence *queue, const struct candidate *caller, unsigned number)
{
    g_autoptr(GHashTable) by_function = g_hash_table_new(hash_function, is_same_function);
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    struct candidate *callee = NULL;
    for (unsigned i = 0; i < caller->rows->len; i++) {
        const struct viz_value *row = caller->rows->pdata[i];
        const struct viz_stack *stack = row[0].stack;
        if (stack->count <= caller->depth)
            continue;
        const struct viz_frame *frame = stack->frames[stack->count - 1 - caller->depth];
        if (!callee || callee->box.frame != frame)
            callee = g_hash_table_lookup(by_function, frame);
        if (!callee) {
            callee = candidate_new(number, frame, caller->depth + 1);
            g_hash_table_insert(by_function, (void *)frame, callee);
            g_ptr_array_add(callees, callee);
        }
        candidate_add(callee, row);
    }
    for (unsigned i = 0; i < callees->len; i++)
        g_sequence_insert_sorted(queue, callees->pdata[i], largest_first, NULL);
}

static int largest_line_first(const void *left, const void *right)
{
    const struct flame_line *a = left, *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

static void add_lines(GArray *all, const struct candidate *candidate, unsigned box)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* a line to 1 + its index */
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct flame_line));
    for (unsigned i = 0; i < candidate->rows->len; i++) {
        const struct viz_value *row = candidate->rows->pdata[i];
        uint32_t line = row[0].stack->frames[row[0].stack->count - candidate->depth]->line;
        if (!line)
            continue;
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(line)));
        if (!place) {
            place = g_array_append_vals(lines, &(struct flame_line){box, line, 0}, 1)->len;
            g_hash_table_insert(places, GUINT_TO_POINTER(line), GUINT_TO_POINTER(place));
        }
        g_array_index(lines, struct flame_line, place - 1).value += row[1].integer;
    }
    g_array_sort(lines, largest_line_first);
    g_array_append_vals(all, lines->data, MIN(lines->len, MOST_LINES_OF_BOX));
}

struct flame flame_merge(const struct viz_table *table)
{
    struct flame flame = {.boxes = g_array_new(FALSE, FALSE, sizeof(struct flame_box)),
                          .lines = g_array_new(FALSE, FALSE, sizeof(struct flame_line)),
                          .stacks = table->cells->len / 2};
    struct candidate *root = candidate_new(0, NULL, 0);
    for (unsigned i = 0; i < table->cells->len; i += 2) {
        const struct viz_value *row = &g_array_index(table->cells, struct viz_value, i);
        flame.type = row[1].type;
        candidate_add(root, row);
    }

    /* Each function is named by one of its frames, and names take the most room. */
    g_autoptr(GHashTable) functions = g_hash_table_new(hash_function, is_same_function);
    g_autoptr(GSequence) queue = g_sequence_new(candidate_free);
    g_sequence_append(queue, root);
    while (!g_sequence_is_empty(queue)) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        struct candidate *candidate = g_sequence_get(first);
        struct flame_box box = candidate->box;
        if (flame.boxes->len == MOST_BOXES || g_hash_table_size(functions) == MOST_FUNCTIONS ||
            flame.lines->len >= MOST_LINES) {
            flame.merged = (unsigned)g_sequence_get_length(queue);
            flame.threshold = box.value;
            break;
        }
        if (box.frame) {
            box.frame = g_hash_table_lookup(functions, box.frame) ?: box.frame;
            g_hash_table_add(functions, (void *)box.frame);
            add_lines(flame.lines, candidate, flame.boxes->len);
        }
        g_array_append_val(flame.boxes, box);
        offer_callees(queue, candidate, flame.boxes->len - 1);
        g_sequence_remove(first);
    }
    return flame;
}
