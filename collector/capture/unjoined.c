/* Asks the C library's own descriptor of each thread that is still joinable. */
#include "capture/unjoined.h"

#include "blocks/started_threads.h"

struct search {
    struct capture *capture;
    struct map found;
};

/* It stays on a list of threads, and the kernel clears its id when it ends. A join writes -1. */
static bool awaits_join(struct capture *capture, uint64_t descriptor)
{
    uint64_t link = descriptor + capture->layout.thread_link, next, previous;
    pid_t tid;
    return memory_read(&capture->memory, link, &next, sizeof next) &&
           memory_read(&capture->memory, next + sizeof next, &previous, sizeof previous) &&
           previous == link &&
           memory_read(&capture->memory, descriptor + capture->layout.thread_id, &tid,
                       sizeof tid) &&
           tid == 0;
}

static void add_if_ended(uint64_t handle, uint64_t stack_bytes, const struct site *site,
                         void *context)
{
    struct search *search = context;
    if (site->key.kept || !awaits_join(search->capture, handle))
        return;
    struct unjoined *unjoined = map_insert(&search->found, site->id);
    unjoined->count++;
    unjoined->bytes += stack_bytes;
}

struct map capture_unjoined(struct capture *capture, const struct process *process)
{
    struct search search = {capture, MAP_OF(struct unjoined)};
    if (capture->layout.thread_bytes)
        started_threads_each_joinable(process->blocks->threads, add_if_ended, &search);
    return search.found;
}
