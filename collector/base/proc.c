/* Reading the files of /proc. */
#include "base/proc.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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

char *thread_status(pid_t tid, const char *name)
{
    g_autofree char *text = thread_file(tid, "status");
    g_autofree char *label = g_strconcat("\n", name, ":", NULL);
    const char *at = text ? strstr(text, label) : NULL;
    if (!at)
        return NULL;
    at += strlen(label);
    return g_strstrip(g_strndup(at, strcspn(at, "\n")));
}

int64_t thread_status_number(pid_t tid, const char *name)
{
    g_autofree char *value = thread_status(tid, name);
    return value ? g_ascii_strtoll(value, NULL, 10) : 0;
}

bool thread_has_ended(pid_t tid)
{
    enum { STAT_STATE = 3 };
    g_autofree char *state = thread_stat_field(tid, STAT_STATE);
    return !state || *state == 'Z' || *state == 'X';
}

GArray *process_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GArray *tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_array_append_vals(tids, &(pid_t){(pid_t)g_ascii_strtoll(name, NULL, 10)}, 1);
    return tids;
}

pid_t process_live_thread(pid_t pid)
{
    if (!thread_has_ended(pid))
        return pid;
    g_autoptr(GArray) tids = process_threads(pid);
    for (unsigned i = 0; i < tids->len; i++)
        if (!thread_has_ended(g_array_index(tids, pid_t, i)))
            return g_array_index(tids, pid_t, i);
    return 0;
}

int process_copy_descriptor(pid_t pid, int descriptor)
{
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return -1;
    int copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    close(process);
    return copy;
}

bool paths_are_one_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

int yama_scope(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL);
    return text ? g_ascii_digit_value(*text) : 0;
}
