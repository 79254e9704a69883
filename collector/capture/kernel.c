/* The pointers that a program has left with the kernel, to get them back with an event. */
#include "capture/capture.h"

#include <stdlib.h>
#include <string.h>

/* Each line that has `label` has a hexadecimal word after the `separator` that follows it. */
static void add_words(GArray *words, pid_t tid, const char *file, const char *label, char separator)
{
    g_autofree char *text = thread_file(tid, file);
    char *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *field = strstr(line, label), *value = field ? strchr(field, separator) : NULL;
        if (value)
            g_array_append_vals(words, &(uint64_t){strtoull(value + 1, NULL, 16)}, 1);
    }
}

void capture_take_kernel_words(struct capture *capture)
{
    if (capture->kernel_words)
        return;
    pid_t tid = capture->memory.tid;
    GArray *words = capture->kernel_words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_auto(GStrv) epolls = thread_descriptors(tid, "anon_inode:[eventpoll]");
    for (char **number = epolls; *number; number++) {
        g_autofree char *file = g_strconcat("fdinfo/", *number, NULL);
        add_words(words, tid, file, " data:", ':');
    }
    /* These are listed only for the whole process. */
    add_words(words, tid, "../../timers", "signal:", '/');
}
