/* One pidfd for each process; where there is none to be had, asking the kernel each time. */
#include "session/watch.h"

#include "base/proc.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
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

/* Only until its parent reaps it. A zero may also mean that we may not know. */
static int status_of_zombie(pid_t pid)
{
    enum { STAT_EXIT_CODE = 52 };
    g_autofree char *code = thread_stat_field(pid, STAT_EXIT_CODE);
    return (code ? (int)strtol(code, NULL, 10) : 0) ?: -1;
}

/* PIDFD_GET_INFO with PIDFD_INFO_EXIT, of Linux 6.15, which is later than our headers. */
static int status_of_reaped(int handle)
{
    enum { PIDFS_MAGIC = 0xff, GET_INFO = 11, INFO_EXIT = 1 << 3, ID_COUNT = 11 };
    struct {
        uint64_t mask, cgroup;
        uint32_t ids[ID_COUNT];
        int32_t wait_status;
    } info = {.mask = INFO_EXIT};
    bool is_known =
        ioctl(handle, _IOWR(PIDFS_MAGIC, GET_INFO, info), &info) == 0 && info.mask & INFO_EXIT;
    return is_known ? info.wait_status : -1;
}

void watch_take_ended(struct watch *watch, GArray *ends)
{
    struct epoll_event ended[BATCH];
    int count = epoll_wait(watch->file, ended, BATCH, 0);
    for (int i = 0; i < count; i++) {
        pid_t pid = (pid_t)ended[i].data.u32;
        struct watched_end end = {pid, status_of_zombie(pid)};
        void *handle = g_hash_table_lookup(watch->handles, GINT_TO_POINTER(pid));
        if (end.wait_status < 0)
            end.wait_status = status_of_reaped(GPOINTER_TO_INT(handle));
        g_hash_table_remove(watch->handles, GINT_TO_POINTER(pid));
        g_array_append_val(ends, end);
    }
    for (guint i = watch->polled->len; i-- > 0;) {
        pid_t pid = g_array_index(watch->polled, pid_t, i);
        if (kill(pid, 0) != 0 && errno == ESRCH) {
            g_array_remove_index_fast(watch->polled, i);
            g_array_append_vals(ends, &(struct watched_end){pid, -1}, 1);
        }
    }
}
