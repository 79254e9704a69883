/* The writers that formats.c lists. */
#ifndef VIZ_WRITERS_H
#define VIZ_WRITERS_H

#include <viz.h>

typedef bool viz_writer(const struct viz_node *document, const struct viz_output *output,
                        GError **error);

viz_writer write_text;
viz_writer write_json;
viz_writer write_html;
viz_writer write_junit;
viz_writer write_sarif;
viz_writer write_github;
viz_writer write_gitlab;
viz_writer write_markdown;
viz_writer write_dot;
viz_writer write_svg;
viz_writer write_png;
viz_writer write_pdf;

#endif
