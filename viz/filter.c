/* Runs a filter without a shell. Its three streams are files in memory, so none can block. */
#include "filter.h"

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
        is_open &= (streams[i] = memfd_create("filter", MFD_CLOEXEC)) >= 0;
    if (is_open && pwrite(streams[INPUT], source, strlen(source), 0) == (ssize_t)strlen(source))
        return true;
    g_set_error(error, VIZ_ERROR, 0, "cannot prepare to draw: %s", g_strerror(errno));
    return false;
}

static GBytes *read_stream(int stream)
{
    GMappedFile *file = g_mapped_file_new_from_fd(stream, FALSE, NULL);
    GBytes *bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
    g_clear_pointer(&file, g_mapped_file_unref);
    return bytes;
}

char *filter_text(GBytes *bytes)
{
    return g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
}

static GBytes *run(const char *const *command, const int *streams, GError **error)
{
    GPid pid;
    if (!g_spawn_async_with_fds(NULL, (char **)command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &pid, streams[INPUT], streams[OUTPUT], streams[ERRORS], error))
        return NULL;
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autoptr(GBytes) image = read_stream(streams[OUTPUT]);
    if (status == 0 && g_bytes_get_size(image) > 0)
        return g_steal_pointer(&image);
    g_autoptr(GBytes) errors = read_stream(streams[ERRORS]);
    g_autofree char *said = g_strstrip(filter_text(errors));
    g_set_error(error, VIZ_ERROR, 0, "%s could not draw the image: %s", command[0],
                *said ? said : "it gave no reason");
    return NULL;
}

GBytes *filter_run(const char *const *command, const char *source, GError **error)
{
    int streams[STREAMS];
    GBytes *image = open_streams(streams, source, error) ? run(command, streams, error) : NULL;
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return image;
}
