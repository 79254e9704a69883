/* Writes the data for a page's script: each frame and stack once, and tables column by column. */
#include "html/data.h"

#include "chart/chart.h"
#include "html/flame.h"
#include "words.h"
#include "json/emitter.h"

#include <string.h>

/* Pointers, numbered in the order in which they were first seen. */
struct numbering {
    GHashTable *numbers;
    GPtrArray *items;
};

struct script_data {
    const char *root;
    struct numbering frames, stacks, widgets;
    size_t stack_bytes;
    struct emitter json;
};

static unsigned number_of(struct numbering *numbering, const void *item)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, item));
    if (!number) {
        g_ptr_array_add(numbering->items, (void *)item);
        number = numbering->items->len;
        g_hash_table_insert(numbering->numbers, (void *)item, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

struct script_data *data_new(const char *root)
{
    struct script_data *data = g_new0(struct script_data, 1);
    data->root = root;
    struct numbering *all[] = {&data->frames, &data->stacks, &data->widgets};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        *all[i] = (struct numbering){g_hash_table_new(NULL, NULL), g_ptr_array_new()};
    return data;
}

void data_free(struct script_data *data)
{
    struct numbering *all[] = {&data->frames, &data->stacks, &data->widgets};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        g_hash_table_unref(all[i]->numbers);
        g_ptr_array_unref(all[i]->items);
    }
    g_free(data);
}

unsigned data_add_stack(struct script_data *data, const struct viz_stack *stack)
{
    enum { BYTES_OF_NUMBER = 6, BYTES_OF_FRAME = 100 };
    unsigned known = data->frames.items->len;
    for (size_t i = 0; i < stack->count; i++)
        number_of(&data->frames, stack->frames[i]);
    data->stack_bytes +=
        stack->count * BYTES_OF_NUMBER + (size_t)(data->frames.items->len - known) * BYTES_OF_FRAME;
    return number_of(&data->stacks, stack);
}

unsigned data_add_widget(struct script_data *data, const struct viz_node *node)
{
    return number_of(&data->widgets, node);
}

size_t data_stack_bytes(const struct script_data *data)
{
    return data->stack_bytes;
}

static void put_text(struct script_data *data, const char *key, const char *text)
{
    g_autofree char *printable = viz_printable(VIZ_WORDS(viz_text(text)));
    emit_text(&data->json, key, printable);
}

static const char *unit_name(enum viz_type type)
{
    return type == VIZ_BYTES ? "bytes" : type == VIZ_DURATION ? "time" : "count";
}

static void put_columns(struct script_data *data, const char *key, const struct viz_table *table)
{
    emit_open(&data->json, key, '{');
    for (unsigned column = 0; column < table->columns->len; column++) {
        emit_open(&data->json, g_array_index(table->columns, struct viz_column, column).key, '[');
        for (unsigned i = column; i < table->cells->len; i += table->columns->len) {
            struct viz_value cell = g_array_index(table->cells, struct viz_value, i);
            if (cell.type == VIZ_TEXT)
                put_text(data, NULL, cell.text);
            else if (cell.type == VIZ_FRAME)
                emit_integer(&data->json, NULL, number_of(&data->frames, cell.frame));
            else if (cell.type == VIZ_NULL)
                emit_text(&data->json, NULL, NULL);
            else
                emit_integer(&data->json, NULL, cell.integer);
        }
        emit_close(&data->json, ']');
    }
    emit_close(&data->json, '}');
}

static void put_coordinates(struct emitter *json, const char *key, const GArray *points)
{
    emit_open(json, key, '[');
    for (unsigned i = 0; i < points->len; i++) {
        struct viz_point point = g_array_index(points, struct viz_point, i);
        emit_integer(json, NULL, *key == 'x' ? point.x : point.y);
    }
    emit_close(json, ']');
}

static void put_chart(struct script_data *data, const struct viz_node *node)
{
    const GArray *all = node->chart.series;
    emit_open(&data->json, NULL, '{');
    put_text(data, "label", node->label);
    put_text(data, "key", node->key);
    emit_text(&data->json, "unit", unit_name(node->chart.y.type));
    put_coordinates(&data->json, "x", g_array_index(all, struct viz_series, 0).points);
    emit_open(&data->json, "layers", '[');
    for (unsigned i = 0; i < all->len; i++) {
        const struct viz_series *series = &g_array_index(all, struct viz_series, i);
        emit_open(&data->json, NULL, '{');
        put_text(data, "name", series->name);
        emit_text(&data->json, "colour", chart_series_colour(&node->chart, i));
        emit_flag(&data->json, "guilty", series->emphasis == VIZ_GUILTY);
        put_coordinates(&data->json, "y", series->points);
        emit_close(&data->json, '}');
    }
    emit_close(&data->json, ']');
    emit_close(&data->json, '}');
}

static void put_flame(struct script_data *data, const struct viz_node *node)
{
    struct flame flame = flame_merge(&node->table);
    emit_open(&data->json, NULL, '{');
    put_text(data, "label", node->label);
    emit_text(&data->json, "unit", unit_name(flame.type));
    emit_integer(&data->json, "stacks", (int64_t)flame.stacks);
    emit_integer(&data->json, "merged", flame.merged);
    emit_integer(&data->json, "threshold", flame.threshold);
    emit_open(&data->json, "boxes", '[');
    for (unsigned i = 0; i < flame.boxes->len; i++) {
        const struct flame_box *box = &g_array_index(flame.boxes, struct flame_box, i);
        emit_integer(&data->json, NULL, box->parent);
        emit_integer(&data->json, NULL,
                     box->frame ? (int64_t)number_of(&data->frames, box->frame) : -1);
        emit_integer(&data->json, NULL, box->value);
    }
    emit_close(&data->json, ']');
    emit_open(&data->json, "lines", '[');
    for (unsigned i = 0; i < flame.lines->len; i++) {
        const struct flame_line *line = &g_array_index(flame.lines, struct flame_line, i);
        emit_integer(&data->json, NULL, line->box);
        emit_integer(&data->json, NULL, line->line);
        emit_integer(&data->json, NULL, line->value);
    }
    emit_close(&data->json, ']');
    emit_close(&data->json, '}');
    g_array_unref(flame.boxes);
    g_array_unref(flame.lines);
}

static void put_widget(struct script_data *data, const struct viz_node *widget)
{
    bool is_flames = widget->role == VIZ_FLAMES;
    emit_open(&data->json, NULL, '{');
    emit_open(&data->json, "choices", '[');
    for (unsigned i = 0; i < widget->children->len; i++) {
        const struct viz_node *child = widget->children->pdata[i];
        if (child->kind == VIZ_CHART && !chart_is_empty(&child->chart))
            put_chart(data, child);
        else if (child->kind == VIZ_TABLE && is_flames)
            put_flame(data, child);
    }
    emit_close(&data->json, ']');
    for (unsigned i = 0; !is_flames && i < widget->children->len; i++) {
        const struct viz_node *child = widget->children->pdata[i];
        if (child->kind == VIZ_TABLE)
            put_columns(data, child->key, &child->table);
    }
    emit_close(&data->json, '}');
}

static void put_stack(struct script_data *data, const struct viz_stack *stack)
{
    emit_open(&data->json, NULL, '[');
    for (size_t i = 0; i < stack->count; i++)
        emit_integer(&data->json, NULL, number_of(&data->frames, stack->frames[i]));
    emit_close(&data->json, ']');
}

static void put_frame(struct script_data *data, const struct viz_frame *frame)
{
    g_autofree char *name = viz_readable_name(frame->function ?: "");
    g_autofree char *location = words_location(frame, data->root);
    emit_open(&data->json, NULL, '[');
    put_text(data, NULL, name);
    put_text(data, NULL, location);
    emit_integer(&data->json, NULL, frame->foreign);
    emit_close(&data->json, ']');
}

void data_write(struct script_data *data, FILE *file)
{
    data->json = (struct emitter){.file = file, .is_in_html = true};
    emit_open_line(&data->json, NULL, '{');
    emit_open(&data->json, "widgets", '[');
    for (unsigned i = 0; i < data->widgets.items->len; i++)
        put_widget(data, data->widgets.items->pdata[i]);
    emit_close(&data->json, ']');
    emit_open(&data->json, "stacks", '[');
    for (unsigned i = 0; i < data->stacks.items->len; i++)
        put_stack(data, data->stacks.items->pdata[i]);
    emit_close(&data->json, ']');
    emit_open(&data->json, "frames", '[');
    for (unsigned i = 0; i < data->frames.items->len; i++)
        put_frame(data, data->frames.items->pdata[i]);
    emit_close(&data->json, ']');
    emit_close(&data->json, '}');
}
