/*
 * Stops threads with ptrace, from a thread that exists only for that. When it ends, the kernel
 * lets go of all that it traced: also of one that died, or never stopped, and with any signal that
 * was about to be delivered. So nothing here waits for a child or injects a signal.
 */
#include "capture/threads.h"

#include "base/proc.h"
#include "capture/registers.h"
#include "capture/transfers.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

enum {
    PATIENCE_US = 5 * G_USEC_PER_SEC,
    HOLD_PATIENCE_US = G_USEC_PER_SEC / 2,
    NAP_US = 50,
    STAT_STATE = 3
};

struct tracer {
    struct threads *threads;
    pid_t pid, waiting, only;
    threads_visitor *visit; /* or NULL */
    void *context;
    pid_t own_tid;
    GHashTable *seen;
    GThread *thread;
    sem_t stopped, released;
};

bool threads_are_busy(pid_t pid, pid_t waiting)
{
    g_autoptr(GArray) tids = process_threads(pid);
    for (guint i = 0; i < tids->len; i++) {
        pid_t tid = g_array_index(tids, pid_t, i);
        g_autofree char *state = thread_stat_field(tid, STAT_STATE);
        if (tid != waiting && state && (*state == 'R' || *state == 'D'))
            return true;
    }
    return false;
}

static void find_new_threads(struct tracer *tracer)
{
    g_autoptr(GArray) tids =
        tracer->only ? g_array_append_val(g_array_new(FALSE, FALSE, sizeof(pid_t)), tracer->only)
                     : process_threads(tracer->pid);
    if (!tids->len)
        tracer->threads->refusal = EACCES;
    for (guint i = 0; i < tids->len; i++) {
        struct thread thread = {.tid = g_array_index(tids, pid_t, i)};
        if (thread.tid == tracer->waiting ||
            !g_hash_table_add(tracer->seen, GINT_TO_POINTER(thread.tid)))
            continue;
        thread.registers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        g_array_append_val(tracer->threads->all, thread);
    }
}

static void await_stop(struct threads *threads, struct thread *thread, int64_t deadline)
{
    while (!(thread->is_stopped = registers_read(thread)) && !thread_has_ended(thread->tid)) {
        if (g_get_monotonic_time() > deadline) {
            threads->refusal = ETIMEDOUT;
            return;
        }
        g_usleep(NAP_US);
    }
    if (thread->is_stopped)
        transfer_carry_on(thread, threads->tracer->pid);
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
        } else if (!thread_has_ended(thread->tid)) {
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

static bool has_any_stopped(const struct threads *threads)
{
    for (unsigned i = 0; i < threads->all->len; i++)
        if (g_array_index(threads->all, struct thread, i).is_stopped)
            return true;
    return false;
}

static void *trace(void *argument)
{
    struct tracer *tracer = argument;
    struct threads *threads = tracer->threads;
    tracer->own_tid = gettid();
    int64_t deadline = g_get_monotonic_time() + (tracer->visit ? HOLD_PATIENCE_US : PATIENCE_US);
    /* Any of them may have started another before it stopped. */
    for (unsigned done = 0; done < threads->all->len && !threads->refusal;) {
        stop_from(threads, done, deadline);
        done = threads->all->len;
        find_new_threads(tracer);
    }
    if (tracer->visit && !threads->refusal && !has_any_stopped(threads))
        threads->refusal = ESRCH;
    if (tracer->visit && !threads->refusal)
        tracer->visit(threads, tracer->context);
    sem_post(&tracer->stopped);
    wait_for(&tracer->released);
    return NULL;
}

static void list(struct tracer wanted)
{
    struct threads *threads = wanted.threads;
    struct tracer *tracer = g_memdup2(&wanted, sizeof wanted);
    tracer->seen = g_hash_table_new(NULL, NULL);
    *threads = (struct threads){g_array_new(FALSE, FALSE, sizeof(struct thread)), 0, tracer};
    find_new_threads(tracer);
}

void threads_list(struct threads *threads, pid_t pid, pid_t waiting)
{
    list((struct tracer){threads, pid, .waiting = waiting});
}

static void stop_listed(struct threads *threads)
{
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

void threads_stop(struct threads *threads, pid_t pid, pid_t waiting)
{
    threads_list(threads, pid, waiting);
    stop_listed(threads);
}

int threads_hold(pid_t pid, pid_t only, threads_visitor *visit, void *context)
{
    struct threads threads;
    list((struct tracer){&threads, pid, .only = only, .visit = visit, .context = context});
    stop_listed(&threads);
    threads_resume(&threads);
    return threads.refusal;
}

bool thread_has_stopped_for_us(const struct thread *thread)
{
    siginfo_t why;
    return ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, &why) == 0 &&
           why.si_code == (SIGTRAP | PTRACE_EVENT_STOP << 8);
}

bool thread_write(const struct thread *thread, uint64_t address, const void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(long)) {
        size_t part = MIN(bytes - done, sizeof(long));
        errno = 0;
        long word =
            part < sizeof word ? ptrace(PTRACE_PEEKTEXT, thread->tid, address + done, NULL) : 0;
        memcpy(&word, (const char *)from + done, part);
        if (errno || ptrace(PTRACE_POKETEXT, thread->tid, address + done, word) != 0)
            return false;
    }
    return true;
}

void threads_resume(struct threads *threads)
{
    struct tracer *tracer = threads->tracer;
    if (tracer->thread) {
        sem_post(&tracer->released);
        g_thread_join(tracer->thread);
        /* The join returns a moment before the kernel lets go. */
        while (!thread_has_ended(tracer->own_tid))
            g_usleep(NAP_US);
    }
    for (unsigned i = 0; i < threads->all->len; i++)
        g_array_unref(g_array_index(threads->all, struct thread, i).registers);
    g_array_unref(threads->all);
    g_hash_table_unref(tracer->seen);
    g_free(tracer);
}
