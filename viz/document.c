/* Builds documents. */
#include <viz.h>

enum { FORMAT_VERSION = 1, STRING_BLOCK = 256 };

static const char *keep(struct viz_node *node, const char *text)
{
    if (!text)
        return NULL;
    if (!node->strings)
        node->strings = g_string_chunk_new(STRING_BLOCK);
    return g_string_chunk_insert(node->strings, text);
}

G_GNUC_PRINTF(2, 0)
static const char *keep_printf(struct viz_node *node, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return keep(node, text);
}

/* Writers then need to know only one way of being absent. */
static struct viz_value keep_value(struct viz_node *node, struct viz_value value)
{
    bool absent = (value.type == VIZ_TEXT && !value.text) ||
                  (value.type == VIZ_FRAME && !value.frame) ||
                  (value.type == VIZ_STACK && !value.stack);
    if (absent)
        return viz_null();
    return value.type == VIZ_TEXT ? viz_text(keep(node, value.text)) : value;
}

static void clear_node(void *data)
{
    struct viz_node *node = data;
    switch (node->kind) {
    case VIZ_TABLE:
        g_array_unref(node->table.columns);
        g_array_unref(node->table.cells);
        break;
    case VIZ_CHART:
        for (unsigned i = 0; i < node->chart.series->len; i++)
            g_array_unref(g_array_index(node->chart.series, struct viz_series, i).points);
        g_array_unref(node->chart.series);
        g_array_unref(node->chart.markers);
        break;
    case VIZ_GRAPH:
        g_array_unref(node->graph.vertices);
        g_array_unref(node->graph.edges);
        g_array_unref(node->graph.legend);
        break;
    case VIZ_FINDING:
        g_free((void *)node->finding.suspects.frames);
        break;
    default:
        break;
    }
    for (unsigned i = 0; i < node->children->len; i++)
        viz_free(node->children->pdata[i]);
    g_ptr_array_unref(node->children);
    g_clear_pointer(&node->strings, g_string_chunk_free);
}

void viz_free(struct viz_node *node)
{
    if (node)
        g_rc_box_release_full(node, clear_node);
}

void viz_add(struct viz_node *parent, struct viz_node *node)
{
    g_ptr_array_add(parent->children, g_rc_box_acquire(node));
}

static struct viz_node *add_node(struct viz_node *parent, enum viz_kind kind, const char *key,
                                 const char *label)
{
    struct viz_node *node = g_rc_box_new0(struct viz_node);
    node->kind = kind;
    node->key = keep(node, key);
    node->label = keep(node, label);
    node->children = g_ptr_array_new();
    if (parent)
        g_ptr_array_add(parent->children, node);
    return node;
}

#define new_array(type) g_array_new(FALSE, FALSE, sizeof(type))

struct viz_node *viz_document(const char *title)
{
    struct viz_node *document = viz_section(NULL, NULL, title);
    viz_field(document, "format", NULL, viz_id(FORMAT_VERSION));
    return document;
}

struct viz_node *viz_section(struct viz_node *parent, const char *key, const char *label)
{
    return add_node(parent, VIZ_SECTION, key, label);
}

struct viz_node *viz_list(struct viz_node *parent, const char *key, const char *label)
{
    return add_node(parent, VIZ_LIST, key, label);
}

struct viz_node *viz_paragraph(struct viz_node *parent, enum viz_emphasis emphasis,
                               const char *format, ...)
{
    struct viz_node *node = add_node(parent, VIZ_PARAGRAPH, NULL, NULL);
    node->emphasis = emphasis;
    va_list arguments;
    va_start(arguments, format);
    node->value = viz_text(keep_printf(node, format, arguments));
    va_end(arguments);
    return node;
}

struct viz_node *viz_field(struct viz_node *parent, const char *key, const char *label,
                           struct viz_value value)
{
    struct viz_node *node = add_node(parent, VIZ_FIELD, key, label);
    node->value = keep_value(node, value);
    return node;
}

struct viz_node *viz_table(struct viz_node *parent, const char *key, const char *label,
                           const struct viz_column *columns)
{
    struct viz_node *node = add_node(parent, VIZ_TABLE, key, label);
    node->table.columns = new_array(struct viz_column);
    node->table.cells = new_array(struct viz_value);
    for (; columns->key || columns->label; columns++) {
        struct viz_column column = {keep(node, columns->key), keep(node, columns->label)};
        g_array_append_val(node->table.columns, column);
    }
    return node;
}

void viz_row(struct viz_node *table, const struct viz_value *cells, size_t count)
{
    g_assert(count == table->table.columns->len);
    for (size_t i = 0; i < count; i++) {
        struct viz_value cell = keep_value(table, cells[i]);
        g_array_append_val(table->table.cells, cell);
    }
}

struct viz_node *viz_tree(struct viz_node *parent, enum viz_emphasis emphasis,
                          const struct viz_frame *frame, const char *format, ...)
{
    struct viz_node *node = add_node(parent, VIZ_TREE, NULL, NULL);
    node->emphasis = emphasis;
    node->value = keep_value(node, viz_frame(frame));
    va_list arguments;
    va_start(arguments, format);
    node->label = keep_printf(node, format, arguments);
    va_end(arguments);
    return node;
}

struct viz_node *viz_chart(struct viz_node *parent, const char *key, const char *label,
                           enum viz_chart_style style, struct viz_axis x, struct viz_axis y)
{
    struct viz_node *node = add_node(parent, VIZ_CHART, key, label);
    node->chart = (struct viz_chart){
        .style = style,
        .x = {keep(node, x.label), x.type},
        .y = {keep(node, y.label), y.type},
        .series = new_array(struct viz_series),
        .markers = new_array(struct viz_marker),
    };
    return node;
}

struct viz_series *viz_chart_series(struct viz_node *chart, const char *name)
{
    struct viz_series series = {keep(chart, name), new_array(struct viz_point), VIZ_PLAIN};
    GArray *all = g_array_append_val(chart->chart.series, series);
    return &g_array_index(all, struct viz_series, all->len - 1);
}

void viz_chart_point(struct viz_node *chart, int64_t x, int64_t y)
{
    GArray *series = chart->chart.series;
    if (series->len == 0)
        viz_chart_series(chart, chart->chart.y.label);
    struct viz_point point = {x, y};
    g_array_append_val(g_array_index(series, struct viz_series, series->len - 1).points, point);
}

void viz_chart_marker(struct viz_node *chart, struct viz_marker marker)
{
    marker.label = keep(chart, marker.label);
    g_array_append_val(chart->chart.markers, marker);
}

struct viz_node *viz_graph(struct viz_node *parent, const char *key, const char *label)
{
    struct viz_node *node = add_node(parent, VIZ_GRAPH, key, label);
    node->graph.vertices = new_array(struct viz_vertex);
    node->graph.edges = new_array(struct viz_edge);
    node->graph.legend = new_array(struct viz_legend_entry);
    return node;
}

unsigned viz_graph_vertex(struct viz_node *graph, struct viz_vertex vertex)
{
    vertex.label = keep(graph, vertex.label);
    vertex.detail = keep(graph, vertex.detail);
    vertex.count = MAX(vertex.count, 1);
    g_array_append_val(graph->graph.vertices, vertex);
    return graph->graph.vertices->len - 1;
}

void viz_graph_edge(struct viz_node *graph, struct viz_edge edge)
{
    edge.label = keep(graph, edge.label);
    edge.count = MAX(edge.count, 1);
    g_array_append_val(graph->graph.edges, edge);
}

void viz_graph_legend(struct viz_node *graph, struct viz_legend_entry entry)
{
    entry.meaning = keep(graph, entry.meaning);
    g_array_append_val(graph->graph.legend, entry);
}

struct viz_node *viz_finding(struct viz_node *parent, const struct viz_finding *finding)
{
    struct viz_node *node = add_node(parent, VIZ_FINDING, NULL, NULL);
    struct viz_finding *copy = &node->finding;
    *copy = *finding;
    copy->suspects.frames =
        g_memdup2(finding->suspects.frames, finding->suspects.count * sizeof(void *));
    const char **texts[] = {&copy->kind,      &copy->meaning, &copy->confidence,
                            &copy->signature, &copy->message, &copy->advice,
                            &copy->unit,      &copy->reason,  &copy->program};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = keep(node, *texts[i]);
    return node;
}

struct viz_node *viz_check(struct viz_node *parent, const char *name, enum viz_outcome outcome,
                           const char *format, ...)
{
    struct viz_node *node = add_node(parent, VIZ_CHECK, NULL, name);
    node->check.outcome = outcome;
    va_list arguments;
    va_start(arguments, format);
    node->check.message = keep_printf(node, format, arguments);
    va_end(arguments);
    return node;
}

void viz_collect(const struct viz_node *node, enum viz_kind kind, GPtrArray *found)
{
    if (node->kind == kind) {
        g_ptr_array_add(found, (void *)node);
        return;
    }
    for (unsigned i = 0; i < node->children->len; i++)
        viz_collect(node->children->pdata[i], kind, found);
}
