/*
 * Starts and releases are both told after the fact, so a thread may detach itself before its start
 * is known, and a handle may be used again before its join is. Their balance is right in any order.
 */
#include "blocks/started_threads.h"

#include <unistd.h>

struct started_thread {
    uint64_t handle;
    int64_t balance; /* starts less releases; it is a block while this is above 0 */
    uint64_t stack_bytes;
    struct birth birth;
};

struct started_threads *started_threads_new(struct sites *sites)
{
    struct started_threads *threads = g_new(struct started_threads, 1);
    *threads = (struct started_threads){sites, MAP_OF(struct started_thread), spans_new()};
    return threads;
}

void started_threads_free(struct started_threads *threads)
{
    map_clear(&threads->by_handle);
    g_array_unref(threads->stacks);
    g_free(threads);
}

/* A handle points into the top of its stack. A page is left out, to keep neighbours apart. */
static void note_stack(struct started_threads *threads, uint64_t handle, uint64_t bytes)
{
    uint64_t page = (uint64_t)getpagesize(), end = (handle / page + 1) * page;
    if (bytes < 2 * page || bytes > end)
        return;
    uint64_t start = end - bytes / page * page;
    spans_remove(threads->stacks, (struct wire_span){start, end + page});
    spans_add(threads->stacks, (struct wire_span){start + page, end});
}

static void end_block(struct started_threads *threads, const struct started_thread *thread,
                      stack_id stack)
{
    sites_free(threads->sites, SPACE_THREAD, thread->birth,
               (struct block_count){1, (int64_t)thread->stack_bytes}, stack);
}

void started_threads_add(struct started_threads *threads, uint64_t handle, uint64_t stack_bytes,
                         struct site *site)
{
    note_stack(threads, handle, stack_bytes);
    if (!handle || !site)
        return;
    struct started_thread *thread = map_insert(&threads->by_handle, handle);
    if (thread->balance++ > 0)
        end_block(threads, thread, 0);
    thread->stack_bytes = stack_bytes;
    thread->birth = sites_allocate(threads->sites, SPACE_THREAD, site,
                                   (struct block_count){1, (int64_t)stack_bytes});
    if (thread->balance <= 0)
        end_block(threads, thread, 0);
    if (thread->balance == 0)
        map_remove(&threads->by_handle, thread);
}

void started_threads_release(struct started_threads *threads, uint64_t handle, stack_id stack)
{
    struct started_thread *thread = handle ? map_insert(&threads->by_handle, handle) : NULL;
    if (!thread || --thread->balance != 0)
        return;
    end_block(threads, thread, stack);
    map_remove(&threads->by_handle, thread);
}

void started_threads_each_joinable(const struct started_threads *threads, joinable_visitor *visit,
                                   void *context)
{
    MAP_EACH (struct started_thread, thread, &threads->by_handle)
        if (thread->balance > 0)
            visit(thread->handle, thread->stack_bytes,
                  threads->sites->cohorts[thread->birth.cohort].site, context);
}
