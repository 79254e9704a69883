/* Starting a helper thread. */
#include "base/thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

/* Reading debug information takes more stack than `ulimit -s` may give to a thread. */
enum { STACK_BYTES = 8 << 20 };

struct job {
    GThreadFunc work;
    void *argument;
};

/* A batch thread that wakes does not take the core from the program or from the collector. */
static void *run_as_batch(void *pointer)
{
    g_autofree struct job *job = pointer;
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    return job->work(job->argument);
}

static void enlarge_new_stacks(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

GThread *thread_start_helper(const char *name, GThreadFunc work, void *argument)
{
    struct job *job = g_memdup2(&(struct job){work, argument}, sizeof *job);
    sigset_t all, before;
    sigfillset(&all);
    enlarge_new_stacks();
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_try_new(name, run_as_batch, job, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!thread)
        g_free(job);
    return thread;
}
