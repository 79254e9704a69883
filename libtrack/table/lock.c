/* The tables' lock, and what it takes to survive fork. */
#include "table/lock.h"

#include <pthread.h>

const void *trk_locked_frame;
uint32_t trk_fork_epoch = 1;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t load_ended = PTHREAD_COND_INITIALIZER;

static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&mutex);
}

static void after_fork_in_child(void)
{
    trk_fork_epoch++;
    pthread_cond_init(&load_ended, NULL); /* it counts waiters that the child does not have */
    pthread_mutex_unlock(&mutex);
}

/* Early, so that the program's own handlers run first and may use handles. */
__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

const void *trk_lock(const void *frame)
{
    pthread_mutex_lock(&mutex);
    return trk_locked_frame = frame;
}

const void *trk_unlock(void)
{
    const void *frame = trk_locked_frame;
    pthread_mutex_unlock(&mutex);
    return frame;
}

bool trk_await_a_load(const struct timespec *deadline)
{
    const void *frame = trk_locked_frame;
    int cancel_state; /* a cancelled thread would die holding the lock */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int error = deadline ? pthread_cond_clockwait(&load_ended, &mutex, CLOCK_MONOTONIC, deadline)
                         : pthread_cond_wait(&load_ended, &mutex);
    pthread_setcancelstate(cancel_state, NULL);
    trk_locked_frame = frame;
    return error == 0;
}

void trk_announce_a_load(void)
{
    pthread_cond_broadcast(&load_ended);
}
