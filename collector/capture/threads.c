/*
 * Stops threads with ptrace, from a thread that exists only for that. When it ends, the kernel
 * lets go of all that it traced: also of one that died, or never stopped, and with any signal that
 * was about to be delivered. So nothing here waits for a child or injects a signal.
 */
#include "capture/threads.h"

#include "base/proc.h"
#include "capture/registers.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum { PATIENCE_US = 5 * G_USEC_PER_SEC, NAP_US = 50, STAT_STATE = 3 };

struct tracer {
    struct threads *threads;
    pid_t pid, waiting, own_tid;
    GHashTable *seen;
    GThread *thread;
    sem_t stopped, released;
};

static bool has_ended(pid_t tid)
{
    g_autofree char *state = thread_stat_field(tid, STAT_STATE);
    return !state || *state == 'Z' || *state == 'X';
}

/* The ids of all but one thread of a process, or NULL if they cannot be listed. */
static GArray *list_other_threads(pid_t pid, pid_t skipped)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GArray *tids = folder ? g_array_new(FALSE, FALSE, sizeof(pid_t)) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (tid != skipped)
            g_array_append_val(tids, tid);
    }
    return tids;
}

bool threads_are_busy(pid_t pid, pid_t waiting)
{
    g_autoptr(GArray) tids = list_other_threads(pid, waiting);
    for (guint i = 0; tids && i < tids->len; i++) {
        g_autofree char *state = thread_stat_field(g_array_index(tids, pid_t, i), STAT_STATE);
        if (state && (*state == 'R' || *state == 'D'))
            return true;
    }
    return false;
}

static void find_new_threads(struct tracer *tracer)
{
    g_autoptr(GArray) tids = list_other_threads(tracer->pid, tracer->waiting);
    if (!tids)
        tracer->threads->refusal = EACCES;
    for (guint i = 0; tids && i < tids->len; i++) {
        struct thread thread = {.tid = g_array_index(tids, pid_t, i)};
        if (!g_hash_table_add(tracer->seen, GINT_TO_POINTER(thread.tid)))
            continue;
        thread.registers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        g_array_append_val(tracer->threads->all, thread);
    }
}

static void await_stop(struct threads *threads, struct thread *thread, int64_t deadline)
{
    while (!(thread->is_stopped = registers_read(thread)) && !has_ended(thread->tid)) {
        if (g_get_monotonic_time() > deadline) {
            threads->refusal = ETIMEDOUT;
            return;
        }
        g_usleep(NAP_US);
    }
}

static void stop_from(struct threads *threads, unsigned first, int64_t deadline)
{
    struct thread *all = (struct thread *)(void *)threads->all->data;
    g_autoptr(GPtrArray) seized = g_ptr_array_new();
    for (struct thread *thread = all + first; thread < all + threads->all->len; thread++) {
        int cause = ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) == 0 ? 0 : errno;
        if (!cause) {
            ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
            g_ptr_array_add(seized, thread);
        } else if (!has_ended(thread->tid)) {
            threads->refusal = cause;
        }
    }
    for (unsigned i = 0; i < seized->len; i++)
        await_stop(threads, seized->pdata[i], deadline);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) {
    }
}

static void *trace(void *argument)
{
    struct tracer *tracer = argument;
    struct threads *threads = tracer->threads;
    tracer->own_tid = gettid();
    int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    /* Any of them may have started another before it stopped. */
    for (unsigned done = 0; done < threads->all->len && !threads->refusal;) {
        stop_from(threads, done, deadline);
        done = threads->all->len;
        find_new_threads(tracer);
    }
    sem_post(&tracer->stopped);
    wait_for(&tracer->released);
    return NULL;
}

void threads_list(struct threads *threads, pid_t pid, pid_t waiting)
{
    struct tracer *tracer = g_new(struct tracer, 1);
    *tracer = (struct tracer){threads, pid, waiting, .seen = g_hash_table_new(NULL, NULL)};
    *threads = (struct threads){g_array_new(FALSE, FALSE, sizeof(struct thread)), 0, tracer};
    find_new_threads(tracer);
}

void threads_stop(struct threads *threads, pid_t pid, pid_t waiting)
{
    threads_list(threads, pid, waiting);
    struct tracer *tracer = threads->tracer;
    if (!threads->all->len)
        return;
    sem_init(&tracer->stopped, 0, 0);
    sem_init(&tracer->released, 0, 0);
    tracer->thread = g_thread_try_new("tracer", trace, tracer, NULL);
    if (tracer->thread)
        wait_for(&tracer->stopped);
    else
        threads->refusal = EAGAIN;
}

void threads_resume(struct threads *threads)
{
    struct tracer *tracer = threads->tracer;
    if (tracer->thread) {
        sem_post(&tracer->released);
        g_thread_join(tracer->thread);
        /* The join returns a moment before the kernel lets go. */
        while (!has_ended(tracer->own_tid))
            g_usleep(NAP_US);
    }
    for (unsigned i = 0; i < threads->all->len; i++)
        g_array_unref(g_array_index(threads->all, struct thread, i).registers);
    g_array_unref(threads->all);
    g_hash_table_unref(tracer->seen);
    g_free(tracer);
}
