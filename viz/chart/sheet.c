/* Lays the charts of a document out on one sheet. */
#include "chart/chart.h"
#include "markup.h"

enum { MOST_CHARTS = 12, MARGIN = 20, LINE_HEIGHT = 24, TITLE_COLUMNS = 110 };

struct sheet {
    GString *body;
    int height;
    unsigned charts;
};

static void put_line(struct sheet *sheet, const char *style, const char *text)
{
    g_autofree char *fitted = viz_fit(text, TITLE_COLUMNS);
    markup(sheet->body, "<text x='%d' y='%d' font-size='13' font-weight='%s'>%s</text>\n", MARGIN,
           sheet->height += LINE_HEIGHT, style, fitted);
}

/* A finding's chart goes under the finding's own words, which `caption` then holds. */
static void put_charts(struct sheet *sheet, const struct viz_node *node, const char *caption)
{
    if (node->kind == VIZ_CHART && !chart_is_empty(&node->chart) && sheet->charts++ < MOST_CHARTS) {
        if (caption)
            put_line(sheet, "bold", caption);
        if (node->label)
            put_line(sheet, caption ? "normal" : "bold", node->label);
        markup(sheet->body, "<g transform='translate(%d %d)'>", MARGIN,
               sheet->height += MARGIN / 2);
        sheet->height += chart_draw(sheet->body, &node->chart) + MARGIN;
        markup(sheet->body, "</g>\n");
    }
    g_autofree char *own = node->kind == VIZ_FINDING
                               ? g_strdup_printf("%s at %s", node->finding.kind,
                                                 VIZ_WORDS(viz_frame(node->finding.site)))
                               : NULL;
    for (unsigned i = 0; i < node->children->len; i++)
        put_charts(sheet, node->children->pdata[i], own ?: caption);
}

GString *charts_svg(const struct viz_node *document, const char *title)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct sheet sheet = {.body = body};
    if (title)
        put_line(&sheet, "normal", title);
    put_charts(&sheet, document, NULL);
    if (sheet.charts == 0)
        return NULL;
    if (sheet.charts > MOST_CHARTS)
        put_line(&sheet, "normal", VIZ_COUNTED(sheet.charts - MOST_CHARTS, "charts left out"));
    int width = CHART_WIDTH + 2 * MARGIN, height = sheet.height + MARGIN / 2;
    GString *svg = g_string_new(NULL);
    markup(svg,
           "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
           "font-family='sans-serif' color='#1c2128' fill='currentColor'>\n"
           "<rect width='%d' height='%d' fill='#fff'/>\n",
           width, height, width, height, width, height);
    g_string_append_printf(svg, "%s</svg>\n", body->str);
    return svg;
}
