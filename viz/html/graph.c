/* Graphs on a page. Graphviz lays them out; without it, the tree beside each one has to do. */
#include "dot/dot.h"
#include "html/html.h"

enum { MOST_GRAPHS = 20 };

void html_graph(struct html *html, const struct viz_node *graph)
{
    if (++html->graphs > MOST_GRAPHS) {
        html_note(html, "Only the first %d graphs are drawn; track lineage draws any.",
                  MOST_GRAPHS);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *svg = dot_svg(graph, &(struct viz_output){.root = html->root}, &error);
    g_autofree char *program = svg ? NULL : g_find_program_in_path("dot");
    if (svg)
        g_string_append_printf(html->out, "<figure class='graph'>%s</figure>\n", svg);
    else if (program)
        html_note(html, "The holders are shown only as a tree, since %s.", error->message);
    else
        html_note(html, "The holders are shown only as a tree, since Graphviz was not installed "
                        "where this page was made.");
}
