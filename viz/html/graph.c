/* Graphs on a page. Graphviz lays them out; without it, they are shown as trees. */
#include "dot/dot.h"
#include "html/html.h"

enum { MOST_GRAPHS = 20 };

/* Each vertex is opened once; a later edge to it only names it. */
static void add_branch(const struct viz_graph *graph, unsigned index, const struct viz_edge *via,
                       bool *is_shown, struct viz_node *parent)
{
    const struct viz_vertex *vertex = &g_array_index(graph->vertices, struct viz_vertex, index);
    g_autoptr(GString) text = g_string_new(NULL);
    if (via)
        g_string_printf(text, "%s%s→ ", via->label ?: "", via->label ? " " : "");
    if (vertex->count > 1)
        g_string_append_printf(text, "%s × ", VIZ_WORDS(viz_count(vertex->count)));
    g_string_append(text, vertex->label ?: "");
    if (vertex->detail)
        g_string_append_printf(text, " (%s)", vertex->detail);
    if (vertex->bytes)
        g_string_append_printf(text, ", %s", VIZ_WORDS(viz_bytes(vertex->bytes)));
    struct viz_node *item = viz_tree(parent, via ? via->emphasis : vertex->emphasis,
                                     via ? via->frame : vertex->frame, "%s", text->str);
    if (is_shown[index])
        return;
    is_shown[index] = true;
    for (unsigned i = 0; i < graph->edges->len; i++) {
        const struct viz_edge *edge = &g_array_index(graph->edges, struct viz_edge, i);
        if (edge->from == index)
            add_branch(graph, edge->to, edge, is_shown, item);
    }
}

/* First from what nothing leads to, then from what only a cycle does. */
static void put_trees(struct html *html, const struct viz_graph *graph)
{
    unsigned count = graph->vertices->len;
    g_autofree bool *is_shown = g_new0(bool, count);
    g_autofree bool *is_led_to = g_new0(bool, count);
    for (unsigned i = 0; i < graph->edges->len; i++)
        is_led_to[g_array_index(graph->edges, struct viz_edge, i).to] = true;
    struct viz_node *trees = viz_list(NULL, NULL, NULL);
    for (unsigned i = 0; i < 2 * count; i++)
        if (!is_shown[i % count] && (i >= count || !is_led_to[i]))
            add_branch(graph, i % count, NULL, is_shown, trees);
    html_node(html, trees);
    viz_free(trees);
}

void html_graph(struct html *html, const struct viz_node *graph)
{
    g_autofree char *program = g_find_program_in_path("dot");
    g_autoptr(GError) error = NULL;
    g_autofree char *svg = program && ++html->graphs <= MOST_GRAPHS ? dot_svg(graph, &error) : NULL;
    if (svg) {
        g_string_append_printf(html->out, "<figure class='graph'>%s</figure>\n", svg);
        return;
    }
    put_trees(html, &graph->graph);
    html_note(html, "This is shown as a tree, since %s.",
              error     ? error->message
              : program ? "a page draws only its first graphs"
                        : "Graphviz was not installed where the page was made");
}
