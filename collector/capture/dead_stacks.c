/* The parts of stacks that are not in use: below each thread's frames, and all of an ended one's.
 */
#include "capture/capture.h"

enum {
    WORD = sizeof(uint64_t),
    MOST_THREADS = 1 << 20,
    LONGEST_DESCRIPTOR = 16384,
    MOST_BYTES_ABOVE_DESCRIPTOR = 16 << 20, /* thread-local variables, on aarch64 */
    SMALLEST_STACK = 16384,
    NEAR_BYTES = 4096,
};

static void add_home(struct capture *capture, struct wire_span span, pid_t tid)
{
    struct thread_home home = {span, tid};
    g_array_append_val(capture->homes, home);
}

/* A descriptor lies at the top of its stack, and has that stack's start and size side by side. */
static struct wire_span stack_of(const struct capture *capture, uint64_t descriptor,
                                 const uint64_t *words)
{
    uint64_t end = descriptor + capture->layout.thread_bytes;
    for (size_t i = capture->layout.thread_bytes / WORD - 1; i > 0; i--) {
        struct wire_span span = {words[i - 1], words[i - 1] + words[i]};
        if (span.start >= SMALLEST_STACK && span.start < descriptor && words[i] >= SMALLEST_STACK &&
            words[i] < span.start && span.end - end < MOST_BYTES_ABOVE_DESCRIPTOR)
            return span;
    }
    return (struct wire_span){0, 0};
}

struct word_search {
    uint64_t word;
    bool is_found;
};

static void find_word(G_GNUC_UNUSED uint64_t address, const uint64_t *words, size_t bytes,
                      void *context)
{
    struct word_search *search = context;
    for (size_t i = 0; i < bytes / WORD; i++)
        search->is_found |= words[i] == search->word;
}

static bool has_fiber(struct capture *capture, struct wire_span frames)
{
    struct word_search search = {.word = capture->layout.fiber_end};
    memory_each_window(&capture->memory, frames, NULL, find_word, &search);
    return search.is_found;
}

/*
 * A fiber's stack says nothing about how much of its thread's own is in use. That also goes for one
 * that is an array in one of the thread's frames.
 */
static void exclude_below_frames(struct capture *capture, struct wire_span stack, pid_t tid)
{
    const struct thread *thread = capture_thread(capture, tid);
    if (thread && span_contains(stack, thread->stack) &&
        !has_fiber(capture, (struct wire_span){thread->stack, stack.end}))
        spans_add(capture->no_roots, (struct wire_span){stack.start, thread->stack});
}

static void visit_thread(struct capture *capture, uint64_t list, uint64_t descriptor,
                         const uint64_t *words)
{
    pid_t tid = *(const pid_t *)(const void *)((const char *)words + capture->layout.thread_id);
    struct wire_span stack = stack_of(capture, descriptor, words);
    if (list == capture->layout.ended_threads) {
        /* The C library keeps it for the next thread. After a fork, its id is still there. */
        if (!capture_thread(capture, tid))
            spans_add(capture->no_roots, stack);
        return;
    }
    if (capture->graph && capture->graph->tags && capture_thread(capture, tid))
        capture_thread_storage(capture, descriptor);
    /* The loader made the main thread's descriptor, with its variables next to it. */
    if (!stack.start) {
        add_home(capture, (struct wire_span){descriptor - NEAR_BYTES, descriptor + NEAR_BYTES},
                 tid);
        return;
    }
    add_home(capture, stack, tid);
    /* One that has ended but is not yet joined still has its result, in the descriptor. */
    if (tid <= 0 && list == capture->layout.own_stack_threads)
        spans_add(capture->no_roots, (struct wire_span){stack.start, descriptor});
    else
        exclude_below_frames(capture, stack, tid);
}

static void visit_threads(struct capture *capture, uint64_t list)
{
    struct {
        uint64_t next, previous;
    } link;
    if (!memory_read(&capture->memory, list, &link, sizeof link))
        return;
    uint64_t previous = list;
    for (unsigned i = 0; i < MOST_THREADS && link.next != list; i++) {
        uint64_t at = link.next, descriptor = at - capture->layout.thread_link;
        if (!memory_read(&capture->memory, at, &link, sizeof link) || link.previous != previous)
            return;
        struct wire_span span = {descriptor, descriptor + capture->layout.thread_bytes};
        visit_thread(capture, list, descriptor, memory_window(&capture->memory, span));
        previous = at;
    }
}

void capture_exclude_dead_stacks(struct capture *capture)
{
    const struct wire_layout *layout = &capture->layout;
    pid_t pid = capture->pid;
    spans_add(capture->no_roots, capture->caller.handler_stack);
    AREAS_EACH (area, &capture->areas) {
        if (!g_str_equal(area->name, "[stack]"))
            continue;
        add_home(capture, area->span, pid);
        if (!capture->caller.is_fiber || capture->waiting != pid)
            exclude_below_frames(capture, area->span, pid);
    }
    if (layout->thread_bytes < 2 * WORD || layout->thread_bytes > LONGEST_DESCRIPTOR ||
        layout->thread_id > layout->thread_bytes - WORD || layout->thread_id % sizeof(pid_t))
        return;
    visit_threads(capture, layout->own_stack_threads);
    visit_threads(capture, layout->user_stack_threads);
    visit_threads(capture, layout->ended_threads);
}
