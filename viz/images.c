/* Writes a document as an image: its charts if it has any, and otherwise its graph. */
#include "chart/chart.h"
#include "dot/dot.h"
#include "filter.h"
#include "writers.h"

static GBytes *convert(const char *svg, const char *type, GError **error)
{
    g_autofree char *program = g_find_program_in_path("rsvg-convert");
    const char *zoom = g_str_equal(type, "png") ? "--zoom=2" : NULL;
    if (program)
        return filter_run((const char *[]){program, "--format", type, zoom, NULL}, svg, error);
    g_set_error(error, VIZ_ERROR, 0,
                "a chart in this format needs the rsvg-convert command: install the package "
                "librsvg2-bin (apt-get install librsvg2-bin), or ask for --format svg");
    return NULL;
}

static bool write_image(const struct viz_node *document, const struct viz_output *output,
                        const char *type, GError **error)
{
    g_autoptr(GString) svg = charts_svg(document, output->title);
    if (!svg)
        return write_graph_image(document, output, type, error);
    g_autoptr(GBytes) image = g_str_equal(type, "svg") ? g_bytes_new_static(svg->str, svg->len)
                                                       : convert(svg->str, type, error);
    if (image)
        fwrite(g_bytes_get_data(image, NULL), 1, g_bytes_get_size(image), output->file);
    return image != NULL;
}

bool write_svg(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_image(document, output, "svg", error);
}

bool write_png(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_image(document, output, "png", error);
}

bool write_pdf(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_image(document, output, "pdf", error);
}
