/* Runs `dot`, without a shell. Its three streams are files in memory, so none can block. */
#include "dot/dot.h"

#include "writers.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT, OUTPUT, ERRORS, STREAMS };

static bool open_streams(int *streams, const char *source, GError **error)
{
    bool is_open = true;
    for (int i = 0; i < STREAMS; i++)
        is_open &= (streams[i] = memfd_create("dot", MFD_CLOEXEC)) >= 0;
    if (is_open && pwrite(streams[INPUT], source, strlen(source), 0) == (ssize_t)strlen(source))
        return true;
    g_set_error(error, VIZ_ERROR, 0, "cannot prepare to run dot: %s", g_strerror(errno));
    return false;
}

static GBytes *read_stream(int stream)
{
    GMappedFile *file = g_mapped_file_new_from_fd(stream, FALSE, NULL);
    GBytes *bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
    g_clear_pointer(&file, g_mapped_file_unref);
    return bytes;
}

static char *as_text(GBytes *bytes)
{
    return g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
}

static GBytes *run_dot(char *program, const char *type, const int *streams, GError **error)
{
    g_autofree char *format = g_strconcat("-T", type, NULL);
    g_autofree char *density = g_str_equal(type, "png") ? g_strdup("-Gdpi=144") : NULL;
    GPid pid;
    if (!g_spawn_async_with_fds(NULL, (char *[]){program, format, density, NULL}, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid, streams[INPUT],
                                streams[OUTPUT], streams[ERRORS], error))
        return NULL;
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GBytes) image = read_stream(streams[OUTPUT]);
    if (status == 0 && g_bytes_get_size(image) > 0)
        return g_steal_pointer(&image);
    g_autoptr(GBytes) errors = read_stream(streams[ERRORS]);
    g_autofree char *said = g_strstrip(as_text(errors));
    g_set_error(error, VIZ_ERROR, 0, "%s could not draw the graph: %s", program,
                *said ? said : "it gave no reason");
    return NULL;
}

GBytes *dot_render(const char *source, const char *type, GError **error)
{
    g_autofree char *program = g_find_program_in_path("dot");
    if (!program) {
        g_set_error(error, VIZ_ERROR, 0,
                    "drawing a graph needs the dot command: install the package graphviz "
                    "(apt-get install graphviz), or ask for --format dot");
        return NULL;
    }
    int streams[STREAMS];
    GBytes *image =
        open_streams(streams, source, error) ? run_dot(program, type, streams, error) : NULL;
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return image;
}

char *dot_svg(const struct viz_node *graph, const struct viz_output *output, GError **error)
{
    g_autofree char *source = dot_source(graph, output);
    g_autoptr(GBytes) image = dot_render(source, "svg", error);
    g_autofree char *text = image ? as_text(image) : NULL;
    return text ? g_strdup(strstr(text, "<svg") ?: "") : NULL;
}

static char *first_source(const struct viz_node *document, const struct viz_output *output)
{
    g_autoptr(GPtrArray) graphs = g_ptr_array_new();
    viz_collect(document, VIZ_GRAPH, graphs);
    return dot_source(graphs->len ? graphs->pdata[0] : NULL, output);
}

bool write_graph_image(const struct viz_node *document, const struct viz_output *output,
                       const char *type, GError **error)
{
    g_autofree char *source = first_source(document, output);
    g_autoptr(GBytes) image = dot_render(source, type, error);
    if (image)
        fwrite(g_bytes_get_data(image, NULL), 1, g_bytes_get_size(image), output->file);
    return image != NULL;
}

bool write_dot(const struct viz_node *document, const struct viz_output *output,
               G_GNUC_UNUSED GError **error)
{
    g_autofree char *source = first_source(document, output);
    fputs(source, output->file);
    return true;
}

bool write_svg(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_graph_image(document, output, "svg", error);
}

bool write_png(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_graph_image(document, output, "png", error);
}

bool write_pdf(const struct viz_node *document, const struct viz_output *output, GError **error)
{
    return write_graph_image(document, output, "pdf", error);
}
