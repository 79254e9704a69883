/* Every output format. */
#include "writers.h"

const struct viz_format viz_formats[] = {
    {"text", ".txt", 0, write_text},
    {"json", ".json", 0, write_json},
    {"html", ".html", 0, write_html},
    {"junit", ".xml", VIZ_NEEDS_VERDICT, write_junit},
    {"sarif", ".sarif", VIZ_NEEDS_VERDICT, write_sarif},
    {"github", NULL, VIZ_NEEDS_VERDICT, write_github},
    {"gitlab", NULL, VIZ_NEEDS_VERDICT, write_gitlab},
    {"markdown", ".md", VIZ_NEEDS_VERDICT, write_markdown},
    {"dot", ".dot", VIZ_NEEDS_GRAPH, write_dot},
    {"svg", ".svg", VIZ_NEEDS_GRAPH | VIZ_NEEDS_CHART, write_svg},
    {"png", ".png", VIZ_NEEDS_GRAPH | VIZ_NEEDS_CHART, write_png},
    {"pdf", ".pdf", VIZ_NEEDS_GRAPH | VIZ_NEEDS_CHART, write_pdf},
    {0},
};
