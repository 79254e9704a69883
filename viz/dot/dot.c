/* Writes a graph as DOT. Every text is in an HTML-like label, so that one escaping does for all. */
#include "dot/dot.h"

#include "markup.h"
#include "words.h"

#include <string.h>

enum { LONGEST_TEXT = 56, SMALL = 10, NORMAL = 12, LARGE = 14 };

struct style {
    const char *line, *fill, *text;
    double width;
};

static const struct style styles[] = {
    [VIZ_PLAIN] = {"#57606a", "#ffffff", "#1f2328", 1.2},
    [VIZ_MUTED] = {"#8c959f", "#ffffff", "#57606a", 1},
    [VIZ_GOOD] = {"#1a7f37", "#e6f6ea", "#116329", 1},
    [VIZ_CAUTION] = {"#9a6700", "#fff3c4", "#1f2328", 2},
    [VIZ_GUILTY] = {"#cf222e", "#ffebe9", "#cf222e", 4},
    [VIZ_DEAD] = {"#57606a", "#e4e7eb", "#424a53", 1.2},
};

/* Cut in the middle, where a path says least. Graphviz reads \N and the like even in HTML. */
static char *fitted(const char *text)
{
    g_autofree char *printable = viz_printable(text);
    glong length = g_utf8_strlen(printable, -1);
    GString *fit = g_string_new(printable);
    if (length > LONGEST_TEXT) {
        g_string_truncate(fit, g_utf8_offset_to_pointer(printable, LONGEST_TEXT / 3) - printable);
        g_string_append(fit, "…");
        g_string_append(fit, g_utf8_offset_to_pointer(printable, length - LONGEST_TEXT * 2 / 3));
    }
    g_string_replace(fit, "\\", "\\\\", 0);
    return g_string_free(fit, FALSE);
}

static void put_row(GString *out, const char *text, int points, bool is_bold)
{
    if (!text || !text[strspn(text, " ")])
        return;
    g_autofree char *fit = fitted(text);
    markup(out, "<tr><td><font point-size=\"%d\">", points);
    markup(out, is_bold ? "<b>%s</b>" : "%s", fit);
    g_string_append(out, "</font></td></tr>");
}

/* Only the file's name: a picture has no room for its folders. */
static void put_frame(GString *out, const struct viz_frame *frame, int points, bool is_bold)
{
    put_row(out, frame ? VIZ_WORDS(viz_frame(frame)) : NULL, points, is_bold);
}

static void put_label(GString *out, const GString *rows)
{
    g_string_append_printf(
        out, "label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">%s</table>>",
        rows->len ? rows->str : "<tr><td></td></tr>");
}

static void put_vertex(GString *out, unsigned index, const struct viz_vertex *vertex)
{
    const struct style *style = &styles[vertex->emphasis];
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autofree char *title =
        vertex->count > 1
            ? g_strdup_printf("%s × %s", VIZ_WORDS(viz_count(vertex->count)), vertex->label ?: "")
            : g_strdup(vertex->label);
    put_row(rows, title, LARGE, true);
    put_row(rows, vertex->detail, NORMAL, false);
    put_row(rows, vertex->bytes ? VIZ_WORDS(viz_bytes(vertex->bytes)) : NULL, NORMAL, false);
    put_frame(rows, vertex->frame, SMALL, false);
    markup(out, "  n%u [color=\"%s\", fillcolor=\"%s\", fontcolor=\"%s\", penwidth=%.1f, ", index,
           style->line, style->fill, style->text, style->width);
    if (vertex->emphasis == VIZ_DEAD)
        g_string_append(out, "style=\"rounded,filled,dashed\", ");
    put_label(out, rows);
    g_string_append(out, "];\n");
}

static void put_edge(GString *out, const struct viz_edge *edge)
{
    const struct style *style = &styles[edge->emphasis];
    bool is_guilty = edge->emphasis == VIZ_GUILTY;
    g_autoptr(GString) rows = g_string_new(NULL);
    put_row(rows, edge->label, is_guilty ? LARGE : SMALL, is_guilty);
    put_frame(rows, edge->frame, is_guilty ? NORMAL : SMALL, is_guilty);
    markup(out, "  n%u -> ", edge->from);
    markup(out, "n%u [color=\"%s\", fontcolor=\"%s\", penwidth=%.1f, style=%s, weight=%d, ",
           edge->to, style->line, style->text, style->width, edge->dashed ? "dashed" : "solid",
           is_guilty ? 8 : 1);
    /* Graphviz may put a label well away from a slanting edge, but not one that is at its end. */
    if (edge->names_tail)
        g_string_append(out, "labeldistance=3, labelangle=-22, tail");
    put_label(out, rows);
    g_string_append(out, "];\n");
}

static void put_legend(GString *out, const GArray *legend)
{
    if (legend->len == 0)
        return;
    g_string_append(out, "  label=<<table border=\"0\" cellspacing=\"6\" cellpadding=\"4\"><tr>");
    for (unsigned i = 0; i < legend->len; i++) {
        const struct viz_legend_entry *entry = &g_array_index(legend, struct viz_legend_entry, i);
        if (entry->is_remark) {
            g_string_append(out, i ? "</tr><tr>" : "");
            markup(out, "<td colspan=\"%u\">%s</td>", MAX(i, 1), entry->meaning);
            continue;
        }
        const struct style *style = &styles[entry->emphasis];
        g_autofree char *meaning = fitted(entry->meaning);
        const char *arrow = entry->dashed ? "╌╌▶" : entry->emphasis == VIZ_GUILTY ? "━━▶" : "──▶";
        if (entry->is_edge)
            markup(out, "<td><font color=\"%s\">%s %s</font></td>", style->text, arrow, meaning);
        else
            markup(out, "<td border=\"1\" color=\"%s\" bgcolor=\"%s\">%s</td>", style->line,
                   style->fill, meaning);
    }
    g_string_append(out, "</tr></table>>;\n");
}

char *dot_source(const struct viz_node *node)
{
    GString *out = g_string_new(
        "digraph lineage {\n"
        "  graph [rankdir=LR, fontname=Helvetica, fontsize=10, pad=0.2, nodesep=0.5];\n"
        "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, margin=\"0.15,0.08\"];\n"
        "  edge [fontname=Helvetica, arrowsize=0.8];\n");
    const struct viz_graph *graph = node ? &node->graph : NULL;
    if (!graph || graph->vertices->len == 0)
        return g_string_free(g_string_append(out, "  label=\"nothing to show\";\n}\n"), FALSE);
    put_legend(out, graph->legend);
    for (unsigned i = 0; i < graph->vertices->len; i++)
        put_vertex(out, i, &g_array_index(graph->vertices, struct viz_vertex, i));
    for (unsigned i = 0; i < graph->edges->len; i++)
        put_edge(out, &g_array_index(graph->edges, struct viz_edge, i));
    return g_string_free(g_string_append(out, "}\n"), FALSE);
}
