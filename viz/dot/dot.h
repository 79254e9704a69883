/* Graphs in Graphviz's language, and images of them. */
#ifndef VIZ_DOT_H
#define VIZ_DOT_H

#include <viz.h>

/* `graph` may be NULL, for an empty one. */
char *dot_source(const struct viz_node *graph);

/* An <svg> element for a page, or NULL if `dot` is missing or fails. */
char *dot_svg(const struct viz_node *graph, GError **error);

/* Writes the document's first graph. */
bool write_graph_image(const struct viz_node *document, const struct viz_output *output,
                       const char *type, GError **error);

#endif
