/* Has `dot` lay graphs out. */
#include "dot/dot.h"

#include "filter.h"
#include "writers.h"

#include <string.h>

/* `type` is "svg", "png" or "pdf". */
static GBytes *render(const char *source, const char *type, GError **error)
{
    g_autofree char *program = g_find_program_in_path("dot");
    if (!program) {
        g_set_error(error, VIZ_ERROR, 0,
                    "drawing a graph needs the dot command: install the package graphviz "
                    "(apt-get install graphviz), or ask for --format dot");
        return NULL;
    }
    g_autofree char *format = g_strconcat("-T", type, NULL);
    const char *density = g_str_equal(type, "png") ? "-Gdpi=144" : NULL;
    return filter_run((const char *[]){program, format, density, NULL}, source, error);
}

char *dot_svg(const struct viz_node *graph, GError **error)
{
    g_autofree char *source = dot_source(graph);
    g_autoptr(GBytes) image = render(source, "svg", error);
    g_autofree char *text = image ? filter_text(image) : NULL;
    return text ? g_strdup(strstr(text, "<svg") ?: "") : NULL;
}

static char *first_source(const struct viz_node *document)
{
    g_autoptr(GPtrArray) graphs = g_ptr_array_new();
    viz_collect(document, VIZ_GRAPH, graphs);
    return dot_source(graphs->len ? graphs->pdata[0] : NULL);
}

bool write_graph_image(const struct viz_node *document, const struct viz_output *output,
                       const char *type, GError **error)
{
    g_autofree char *source = first_source(document);
    g_autoptr(GBytes) image = render(source, type, error);
    if (image)
        fwrite(g_bytes_get_data(image, NULL), 1, g_bytes_get_size(image), output->file);
    return image != NULL;
}

bool write_dot(const struct viz_node *document, const struct viz_output *output,
               G_GNUC_UNUSED GError **error)
{
    g_autofree char *source = first_source(document);
    fputs(source, output->file);
    return true;
}
