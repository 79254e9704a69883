/* Makes and closes descriptors. */
#include "launch/files.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

bool files_connect(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        int low = ends[i];
        if (low > STDERR_FILENO)
            continue;
        ends[i] = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    return ends[0] >= 0 && ends[1] >= 0;
}

static bool is_among(int file, const int *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (files[i] == file)
            return true;
    return false;
}

void files_give_up(const int *kept, size_t count, bool keeps_stderr)
{
    g_autoptr(GArray) open_files = g_array_new(FALSE, FALSE, sizeof(int));
    GDir *listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_array_append_vals(open_files, &(int){(int)strtol(name, NULL, 10)}, 1);
    g_clear_pointer(&listing, g_dir_close);
    for (guint i = 0; i < open_files->len; i++) {
        int file = g_array_index(open_files, int, i);
        if (!is_among(file, kept, count) && !(keeps_stderr && file == STDERR_FILENO))
            close(file);
    }
    int null;
    do
        null = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (null >= 0 && null <= STDERR_FILENO);
    close(null);
}
