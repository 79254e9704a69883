/* Blocks a thread until a load ends, unless that thread is what the load is waiting for. */
#include "table/search.h"

struct waiter {
    struct link link;
    pthread_t thread;
    track_handle handle;
};

/* A forked child starts again, since the entries lie on the stacks of threads that it lacks. */
static struct link *waiters(void)
{
    static struct link list;
    static uint32_t epoch;
    if (epoch != trk_fork_epoch)
        link_init(&list);
    epoch = trk_fork_epoch;
    return &list;
}

static struct resource *awaited_by(pthread_t thread)
{
    struct link *list = waiters();
    LIST_EACH (at, list) {
        struct waiter *waiter = ITEM_OF(at, struct waiter, link);
        if (pthread_equal(waiter->thread, thread))
            return trk_resource_of(waiter->handle);
    }
    return NULL;
}

/* Follows dependencies, and load functions that are themselves waiting, back to this thread. */
static bool would_deadlock(struct resource *awaited)
{
    struct search search = trk_search_from(awaited);
    for (struct resource *next; (next = trk_search_next(&search));) {
        if (!is_loading(next->anchor->state))
            continue;
        if (next->is_in_load && !next->has_data) {
            if (pthread_equal(next->loader, pthread_self()))
                return true;
            trk_search_add(&search, awaited_by(next->loader));
        }
        trk_search_add_needs(&search, next);
    }
    return false;
}

static struct timespec time_after(int milliseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long nanoseconds = time.tv_nsec + milliseconds * 1000000LL;
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static track_status wait_until(track_handle handle, const struct timespec *deadline)
{
    for (bool has_time = true;; has_time = trk_await_a_load(deadline)) {
        struct resource *resource;
        track_status status = trk_resolve(handle, &resource);
        if (!resource)
            return status;
        if (!is_loading(resource->anchor->state))
            return resource->anchor->state == TRACK_STATE_READY ? TRACK_OK : TRACK_LOAD_FAILED;
        if (!has_time)
            return TRACK_TIMED_OUT;
        if (would_deadlock(resource))
            return TRACK_CIRCULAR;
    }
}

track_status(track_wait)(track_handle handle, int milliseconds)
{
    struct timespec deadline = time_after(milliseconds);
    LOCK_TABLES(CALLER);
    struct waiter waiter = {.thread = pthread_self(), .handle = handle};
    list_append(waiters(), &waiter.link);
    track_status status = wait_until(handle, milliseconds < 0 ? NULL : &deadline);
    link_remove(&waiter.link);
    return status;
}
