/* The parts of stacks that are not in use: below each thread's frames, and all of an ended one's.
 */
#include "scan/scan.h"

enum {
    WORD = sizeof(uint64_t),
    MOST_THREADS = 1 << 20,
    LONGEST_DESCRIPTOR = 16384,
    MOST_BYTES_ABOVE_DESCRIPTOR = 16 << 20, /* thread-local variables, on aarch64 */
    SMALLEST_STACK = 16384,
    NEAR_BYTES = 4096,
};

static const struct thread *thread_with(const struct scan *scan, pid_t tid)
{
    for (unsigned i = 0; i < scan->threads.all->len; i++)
        if (g_array_index(scan->threads.all, struct thread, i).tid == tid)
            return &g_array_index(scan->threads.all, struct thread, i);
    return NULL;
}

static void add_home(struct scan *scan, struct wire_span span, pid_t tid)
{
    struct thread_home home = {span, tid};
    g_array_append_val(scan->homes, home);
}

/* A descriptor lies at the top of its stack, and has that stack's start and size side by side. */
static struct wire_span stack_of(const struct scan *scan, uint64_t descriptor,
                                 const uint64_t *words)
{
    uint64_t end = descriptor + scan->layout.thread_bytes;
    for (size_t i = scan->layout.thread_bytes / WORD - 1; i > 0; i--) {
        struct wire_span span = {words[i - 1], words[i - 1] + words[i]};
        if (span.start >= SMALLEST_STACK && span.start < descriptor && words[i] >= SMALLEST_STACK &&
            words[i] < span.start && span.end - end < MOST_BYTES_ABOVE_DESCRIPTOR)
            return span;
    }
    return (struct wire_span){0, 0};
}

/* A fiber's stack says nothing about how much of its thread's own is in use. */
static void exclude_below_frames(struct scan *scan, struct wire_span stack, pid_t tid)
{
    const struct thread *thread = thread_with(scan, tid);
    if (thread && span_contains(stack, thread->stack))
        spans_add(scan->no_roots, (struct wire_span){stack.start, thread->stack});
}

static void visit_thread(struct scan *scan, uint64_t list, uint64_t descriptor,
                         const uint64_t *words)
{
    pid_t tid = *(const pid_t *)(const void *)((const char *)words + scan->layout.thread_id);
    struct wire_span stack = stack_of(scan, descriptor, words);
    if (list == scan->layout.ended_threads) {
        /* The C library keeps it for the next thread. After a fork, its id is still there. */
        if (!thread_with(scan, tid))
            spans_add(scan->no_roots, stack);
        return;
    }
    /* The loader made the main thread's descriptor, with its variables next to it. */
    if (!stack.start) {
        add_home(scan, (struct wire_span){descriptor - NEAR_BYTES, descriptor + NEAR_BYTES}, tid);
        return;
    }
    add_home(scan, stack, tid);
    /* One that has ended but is not yet joined still has its result, in the descriptor. */
    if (tid <= 0 && list == scan->layout.own_stack_threads)
        spans_add(scan->no_roots, (struct wire_span){stack.start, descriptor});
    else
        exclude_below_frames(scan, stack, tid);
}

static void visit_threads(struct scan *scan, uint64_t list)
{
    struct {
        uint64_t next, previous;
    } link;
    if (!memory_read(&scan->memory, list, &link, sizeof link))
        return;
    uint64_t previous = list;
    for (unsigned i = 0; i < MOST_THREADS && link.next != list; i++) {
        uint64_t at = link.next, descriptor = at - scan->layout.thread_link;
        if (!memory_read(&scan->memory, at, &link, sizeof link) || link.previous != previous)
            return;
        struct wire_span span = {descriptor, descriptor + scan->layout.thread_bytes};
        visit_thread(scan, list, descriptor, memory_window(&scan->memory, span));
        previous = at;
    }
}

void scan_exclude_dead_stacks(struct scan *scan)
{
    const struct wire_layout *layout = &scan->layout;
    pid_t pid = scan->process->identity->pid;
    spans_add(scan->no_roots, scan->handler_stack);
    for (unsigned i = 0; i < scan->memory.areas->len; i++) {
        const struct area *area = &g_array_index(scan->memory.areas, struct area, i);
        if (!g_str_equal(area->name, "[stack]"))
            continue;
        add_home(scan, area->span, pid);
        if (!scan->caller_is_fiber || scan->memory.tid != pid)
            exclude_below_frames(scan, area->span, pid);
    }
    if (layout->thread_bytes < 2 * WORD || layout->thread_bytes > LONGEST_DESCRIPTOR ||
        layout->thread_id > layout->thread_bytes - WORD || layout->thread_id % sizeof(pid_t))
        return;
    visit_threads(scan, layout->own_stack_threads);
    visit_threads(scan, layout->user_stack_threads);
    visit_threads(scan, layout->ended_threads);
}
