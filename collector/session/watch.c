/* One pidfd for each process; where there is none to be had, asking the kernel each time. */
#include "session/watch.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BATCH = 256, MOST_HANDLES = 512 }; /* descriptors must be left for the record and symbols */

static void close_handle(void *handle)
{
    close(GPOINTER_TO_INT(handle));
}

void watch_init(struct watch *watch)
{
    *watch = (struct watch){epoll_create1(EPOLL_CLOEXEC),
                            g_hash_table_new_full(NULL, NULL, NULL, close_handle),
                            g_array_new(FALSE, FALSE, sizeof(pid_t))};
}

void watch_clear(struct watch *watch)
{
    g_hash_table_destroy(watch->handles);
    g_array_unref(watch->polled);
    close(watch->file);
}

void watch_add(struct watch *watch, pid_t pid)
{
    if (pid <= 0 || g_hash_table_contains(watch->handles, GINT_TO_POINTER(pid)))
        return;
    bool has_room = g_hash_table_size(watch->handles) < MOST_HANDLES;
    int handle = has_room ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    struct epoll_event interest = {.events = EPOLLIN, .data.u32 = (uint32_t)pid};
    if (handle >= 0 && epoll_ctl(watch->file, EPOLL_CTL_ADD, handle, &interest) == 0) {
        g_hash_table_insert(watch->handles, GINT_TO_POINTER(pid), GINT_TO_POINTER(handle));
        return;
    }
    if (handle >= 0)
        close(handle);
    g_array_append_val(watch->polled, pid);
}

void watch_take_ended(struct watch *watch, GArray *pids)
{
    struct epoll_event ended[BATCH];
    int count = epoll_wait(watch->file, ended, BATCH, 0);
    for (int i = 0; i < count; i++) {
        pid_t pid = (pid_t)ended[i].data.u32;
        g_hash_table_remove(watch->handles, GINT_TO_POINTER(pid));
        g_array_append_val(pids, pid);
    }
    for (guint i = watch->polled->len; i-- > 0;) {
        pid_t pid = g_array_index(watch->polled, pid_t, i);
        if (kill(pid, 0) != 0 && errno == ESRCH) {
            g_array_remove_index_fast(watch->polled, i);
            g_array_append_val(pids, pid);
        }
    }
}
