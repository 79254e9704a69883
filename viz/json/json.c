/* Writes a document as JSON. */
#include "words.h"
#include "writers.h"
#include "json/emitter.h"

static void put_node(struct emitter *json, const char *key, const struct viz_node *node);

static void put_unless_zero(struct emitter *json, const char *key, int64_t value)
{
    if (value)
        emit_integer(json, key, value);
    else
        emit_text(json, key, NULL);
}

static void put_frame(struct emitter *json, const char *key, const struct viz_frame *frame)
{
    if (!frame) {
        emit_text(json, key, NULL);
        return;
    }
    emit_open_line(json, key, '{');
    emit_text(json, "function", frame->function);
    emit_text(json, "file", frame->file ? words_path(frame->file, json->root) : NULL);
    put_unless_zero(json, "line", frame->line);
    emit_text(json, "module", frame->module);
    put_unless_zero(json, "offset", (int64_t)frame->offset);
    emit_close(json, '}');
}

static void put_stack(struct emitter *json, const char *key, const struct viz_stack *stack)
{
    emit_open(json, key, '[');
    for (size_t i = 0; i < stack->count; i++)
        put_frame(json, NULL, stack->frames[i]);
    emit_close(json, ']');
}

static void put_value(struct emitter *json, const char *key, struct viz_value value)
{
    switch (value.type) {
    case VIZ_NULL:
    case VIZ_TEXT:
        emit_text(json, key, value.type == VIZ_TEXT ? value.text : NULL);
        break;
    case VIZ_FLAG:
        emit_flag(json, key, value.integer);
        break;
    case VIZ_NUMBER:
    case VIZ_SHARE:
        emit_number(json, key, value.number);
        break;
    case VIZ_FRAME:
        put_frame(json, key, value.frame);
        break;
    case VIZ_STACK:
        put_stack(json, key, value.stack);
        break;
    default:
        emit_integer(json, key, value.integer);
    }
}

static void put_members(struct emitter *json, const struct viz_node *node)
{
    for (unsigned i = 0; i < node->children->len; i++) {
        const struct viz_node *child = node->children->pdata[i];
        if (child->key)
            put_node(json, child->key, child);
        else if (child->kind == VIZ_SECTION)
            put_members(json, child);
    }
}

static void put_rows(struct emitter *json, const struct viz_table *table)
{
    for (unsigned cell = 0; cell < table->cells->len;) {
        emit_open(json, NULL, '{');
        for (unsigned i = 0; i < table->columns->len; i++, cell++) {
            const char *key = g_array_index(table->columns, struct viz_column, i).key;
            if (key)
                put_value(json, key, g_array_index(table->cells, struct viz_value, cell));
        }
        emit_close(json, '}');
    }
}

static void put_tree(struct emitter *json, const struct viz_node *node)
{
    emit_text(json, "label", node->label);
    put_value(json, "frame", node->value);
    put_members(json, node);
    emit_open(json, "children", '[');
    for (unsigned i = 0; i < node->children->len; i++) {
        const struct viz_node *child = node->children->pdata[i];
        if (child->kind == VIZ_TREE)
            put_node(json, NULL, child);
    }
    emit_close(json, ']');
}

static void put_chart(struct emitter *json, const struct viz_chart *chart)
{
    emit_text(json, "x", chart->x.label);
    emit_text(json, "y", chart->y.label);
    emit_open(json, "series", '[');
    for (unsigned i = 0; i < chart->series->len; i++) {
        const struct viz_series *series = &g_array_index(chart->series, struct viz_series, i);
        emit_open_line(json, NULL, '{');
        emit_text(json, "name", series->name);
        emit_open(json, "points", '[');
        for (unsigned k = 0; k < series->points->len; k++) {
            struct viz_point point = g_array_index(series->points, struct viz_point, k);
            emit_open(json, NULL, '[');
            emit_integer(json, NULL, point.x);
            emit_integer(json, NULL, point.y);
            emit_close(json, ']');
        }
        emit_close(json, ']');
        emit_close(json, '}');
    }
    emit_close(json, ']');
    emit_open(json, "markers", '[');
    for (unsigned i = 0; i < chart->markers->len; i++) {
        const struct viz_marker *marker = &g_array_index(chart->markers, struct viz_marker, i);
        emit_open_line(json, NULL, '{');
        emit_integer(json, "x", marker->x);
        emit_text(json, "label", marker->label);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static void put_graph(struct emitter *json, const struct viz_graph *graph)
{
    emit_open(json, "nodes", '[');
    for (unsigned i = 0; i < graph->vertices->len; i++) {
        const struct viz_vertex *vertex = &g_array_index(graph->vertices, struct viz_vertex, i);
        emit_open_line(json, NULL, '{');
        emit_integer(json, "id", i);
        emit_text(json, "label", vertex->label);
        emit_text(json, "detail", vertex->detail);
        emit_integer(json, "count", vertex->count);
        emit_integer(json, "bytes", vertex->bytes);
        emit_text(json, "emphasis", viz_emphasis_name(vertex->emphasis));
        put_frame(json, "frame", vertex->frame);
        emit_close(json, '}');
    }
    emit_close(json, ']');
    emit_open(json, "edges", '[');
    for (unsigned i = 0; i < graph->edges->len; i++) {
        const struct viz_edge *edge = &g_array_index(graph->edges, struct viz_edge, i);
        emit_open_line(json, NULL, '{');
        emit_integer(json, "from", edge->from);
        emit_integer(json, "to", edge->to);
        emit_text(json, "label", edge->label);
        emit_integer(json, "count", edge->count);
        emit_text(json, "emphasis", viz_emphasis_name(edge->emphasis));
        emit_flag(json, "dashed", edge->dashed);
        put_frame(json, "frame", edge->frame);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static void put_finding(struct emitter *json, const struct viz_finding *finding)
{
    emit_text(json, "kind", finding->kind);
    emit_text(json, "severity", viz_severity_name(finding->severity));
    emit_text(json, "confidence", finding->confidence);
    emit_text(json, "signature", finding->signature);
    emit_text(json, "message", finding->message);
    emit_text(json, "advice", finding->advice);
    emit_integer(json, "count", finding->count);
    emit_text(json, "unit", finding->unit);
    emit_integer(json, "bytes", finding->bytes);
    emit_flag(json, "bytes_estimated", finding->has_estimated_bytes);
    if (finding->outcome != VIZ_UNJUDGED) {
        emit_text(json, "outcome", viz_outcome_name(finding->outcome));
        emit_text(json, "reason", finding->reason);
    }
    put_frame(json, "site", finding->site);
    put_frame(json, "release_site", finding->release_site);
    put_stack(json, "suspects", &finding->suspects);
    put_stack(json, "stack", &finding->stack);
}

static void put_contents(struct emitter *json, const struct viz_node *node)
{
    switch (node->kind) {
    case VIZ_LIST:
        for (unsigned i = 0; i < node->children->len; i++)
            put_node(json, NULL, node->children->pdata[i]);
        break;
    case VIZ_TABLE:
        put_rows(json, &node->table);
        break;
    case VIZ_TREE:
        put_tree(json, node);
        break;
    case VIZ_CHART:
        put_chart(json, &node->chart);
        break;
    case VIZ_GRAPH:
        put_graph(json, &node->graph);
        break;
    case VIZ_FINDING:
        put_finding(json, &node->finding);
        put_members(json, node);
        break;
    case VIZ_CHECK:
        emit_text(json, "name", node->label);
        emit_text(json, "outcome", viz_outcome_name(node->check.outcome));
        emit_text(json, "message", node->check.message);
        put_members(json, node);
        break;
    default:
        put_members(json, node);
    }
}

static void put_node(struct emitter *json, const char *key, const struct viz_node *node)
{
    if (node->kind == VIZ_FIELD || node->kind == VIZ_PARAGRAPH) {
        put_value(json, key, node->value);
        return;
    }
    bool is_array = node->kind == VIZ_LIST || node->kind == VIZ_TABLE;
    emit_open(json, key, is_array ? '[' : '{');
    put_contents(json, node);
    emit_close(json, is_array ? ']' : '}');
}

bool write_json(const struct viz_node *document, const struct viz_output *output,
                G_GNUC_UNUSED GError **error)
{
    struct emitter json = {.file = output->file,
                           .root = output->relative_json ? output->root : NULL};
    put_node(&json, NULL, document);
    return true;
}
