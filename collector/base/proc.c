/* Reading the files of /proc. */
#include "base/proc.h"

#include <glib.h>
#include <string.h>

char *thread_path(pid_t tid, const char *name)
{
    return g_strdup_printf("/proc/%d/task/%d/%s", tid, tid, name);
}

char *thread_file(pid_t tid, const char *name)
{
    g_autofree char *path = thread_path(tid, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

char *thread_stat_field(pid_t tid, unsigned number)
{
    g_autofree char *text = thread_file(tid, "stat");
    const char *at = text ? strrchr(text, ')') : NULL; /* the end of field 2, the name */
    for (unsigned field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? g_strndup(at + 1, strcspn(at + 1, " ")) : NULL;
}

char **thread_descriptors(pid_t tid, const char *target)
{
    g_autofree char *path = thread_path(tid, "fd");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GStrvBuilder) numbers = g_strv_builder_new();
    for (const char *number; folder && (number = g_dir_read_name(folder));) {
        g_autofree char *link = g_build_filename(path, number, NULL);
        g_autofree char *open_on = g_file_read_link(link, NULL);
        if (g_strcmp0(open_on, target) == 0)
            g_strv_builder_add(numbers, number);
    }
    return g_strv_builder_end(numbers);
}

int yama_scope(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL);
    return text ? g_ascii_digit_value(*text) : 0;
}
