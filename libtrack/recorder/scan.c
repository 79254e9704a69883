/* Asks the collector for a scan, and waits for as long as an answer can still come. */
#include "recorder/scan.h"

#include "recorder/copy.h"
#include "recorder/fatal_signals.h"
#include "recorder/glances.h"
#include "recorder/hooks/next.h"
#include "recorder/send.h"
#include "recorder/stacks/caller.h"
#include "recorder/stale_pointers.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>
#include <ucontext.h>

/* The pass under way may have missed the request, and the next may not have ended. */
enum { PASSES_TO_ANSWER = 3, PATIENCE_NS = 20000000, NAPS_UNTIL_STOPPED = 200 };

static struct wire_layout layout;

static struct wire_span span_of(struct address_range range)
{
    return (struct wire_span){range.start, range.start + range.bytes};
}

/* glibc describes its own structures for debuggers: a field by its bits, count and offset. */
static void describe_threads(const struct link_map *c_library)
{
    enum { OFFSET = 2, LIST_HEAD_BYTES = 2 * sizeof(void *) };
    const uint64_t *globals = image_find_variable(c_library, "__nptl_rtld_global");
    const uint32_t *used = image_find_variable(c_library, "_thread_db_rtld_global__dl_stack_used");
    const uint32_t *user = image_find_variable(c_library, "_thread_db_rtld_global__dl_stack_user");
    const uint32_t *link = image_find_variable(c_library, "_thread_db_pthread_list");
    const uint32_t *id = image_find_variable(c_library, "_thread_db_pthread_tid");
    const uint32_t *bytes = image_find_variable(c_library, "_thread_db_sizeof_pthread");
    if (!globals || !used || !user || !link || !id || !bytes)
        return;
    layout.own_stack_threads = *globals + used[OFFSET];
    layout.user_stack_threads = *globals + user[OFFSET];
    /* This one is not described. The collector checks that it is a list of threads. */
    layout.ended_threads = layout.user_stack_threads + LIST_HEAD_BYTES;
    layout.thread_link = link[OFFSET];
    layout.thread_id = id[OFFSET];
    layout.thread_bytes = *bytes;
}

static void describe_thread_storage(const struct link_map *c_library)
{
    enum { OFFSET = 2 };
    const uint64_t *globals = image_find_variable(c_library, "__nptl_rtld_global");
    const uint32_t *list =
        image_find_variable(c_library, "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list");
    const uint32_t *offset = image_find_variable(c_library, "_thread_db_link_map_l_tls_offset");
    const uint32_t *table = image_find_variable(c_library, "_thread_db_pthread_dtvp");
    if (!globals || !list || !offset || !table)
        return;
    layout.storage_list = *globals + list[OFFSET];
    layout.module_storage_offset = offset[OFFSET];
    layout.thread_storage_table = table[OFFSET];
}

/* Nothing here is on the stack, where the address would be taken for a fiber's. */
static void describe_fibers(void)
{
    static uint64_t stack[32];
    static ucontext_t fiber = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&fiber, describe_fibers, 0);
#if defined __x86_64__
    layout.fiber_end = *(const uint64_t *)fiber.uc_mcontext.gregs[REG_RSP];
#else
    layout.fiber_end = fiber.uc_mcontext.regs[30];
#endif
}

bool scan_is_wanted(void)
{
    return arena.settings.scans && !next.passes_through && !next.blindness;
}

void scan_allow_collector(void)
{
    /* One that has attached is let in already, perhaps by a wider consent that this would end. */
    if (!session.is_attached)
        syscall(SYS_prctl, PR_SET_PTRACER, (unsigned long)arena.collector_id, 0UL, 0UL, 0UL);
}

void scan_introduce(struct lane *lane)
{
    if (!scan_is_wanted())
        return;
    if (!layout.magic) {
        layout = (struct wire_layout){.magic = WIRE_LAYOUT_MAGIC,
                                      .recorder = span_of(next.own_code),
                                      .allocator = span_of(next.allocator_code),
                                      .c_library = span_of(image_range(next.c_library)),
                                      .loader = span_of(next.loader_code),
                                      .lanes = (uintptr_t)&newest_lane,
                                      .lane_link = offsetof(struct lane, next),
                                      .lane_bytes = sizeof(struct lane),
                                      .lane_memo = offsetof(struct lane, memo.words),
                                      .lane_memo_bytes = offsetof(struct lane, memo_mapped)};
        describe_threads(next.c_library);
        describe_thread_storage(next.c_library);
        describe_fibers();
    }
    heap_pages.is_kept = true;
    /* A scan from outside finds no thread here to ask. */
    if (arena.settings.scans & WIRE_SCANS_NEED_CONSENT)
        scan_allow_collector();
    lane_send(lane, WIRE_LAYOUT, 0, &(struct wire_call){.argument = {(uintptr_t)&layout}});
}

void scan_note_memory(const void *start, size_t bytes, enum wire_memory_user user)
{
    if (session_ready() && !next.passes_through)
        send_words(WIRE_MEMORY_USER, (uintptr_t)start, bytes, user);
}

void scan_note_slack_use(void)
{
    if (layout.uses_slack)
        return;
    layout.has_size_classes = next.allocator_code.bytes || next.own_allocators;
    layout.uses_slack = true;
}

void scan_wait_until_stopped(void)
{
    int saved_errno = errno;
    for (int naps = 0;
         naps < NAPS_UNTIL_STOPPED && arena.shared->scans.awaited_pid == (uint32_t)session.pid;
         naps++)
        system_nap();
    errno = saved_errno;
}

static enum wire_answer ask(struct wire_caller *caller, unsigned reason)
{
    static const struct timespec patience = {.tv_nsec = PATIENCE_NS};
    struct wire_scans *scans = &arena.shared->scans;
    uint32_t ticket =
        (atomic_fetch_add(&scans->last_ticket, WIRE_ANSWERS) / WIRE_ANSWERS + 1) * WIRE_ANSWERS;
    _Atomic uint32_t *slot = wire_answer_slot(scans, ticket);
    struct wire_call call = {.argument = {(uintptr_t)caller, reason, ticket, (uint64_t)gettid()}};
    send_call(WIRE_SCAN, &call, __builtin_frame_address(0));
    arena_wake_collector();
    bool has_copied = false;
    for (uint32_t first_pass = scans->passes;;) {
        uint32_t seen = *slot, answer = seen - ticket;
        if (answer <= WIRE_ANSWER_DENIED) {
            if (wire_scan_is_last(reason % WIRE_SCAN_CAN_ALLOW))
                copy_reap();
            return answer;
        }
        if (!arena_has_collector() || scans->passes - first_pass >= PASSES_TO_ANSWER)
            return WIRE_ANSWER_DONE;
        if (answer == WIRE_ANSWER_COPY && !has_copied)
            copy_make(caller, ticket);
        has_copied |= answer == WIRE_ANSWER_COPY;
        syscall(SYS_futex, slot, FUTEX_WAIT, seen, &patience);
    }
}

/* A vfork child has its parent's memory, and a forked one that only execs has no blocks to lose. */
static bool is_due(enum wire_scan_reason reason)
{
    if (!session_ready() || getpid() != session.pid)
        return false;
    /* Without scans, a process still waits at its end until its resident size has been read. */
    if (!scan_is_wanted() && (next.passes_through || !wire_scan_is_last(reason)))
        return false;
    return reason == WIRE_SCAN_AT_MARK || reason == WIRE_SCAN_AFTER_TEARDOWN ||
           session.has_allocated;
}

/* Of `frame` and `context`, the second counts if it is not NULL. */
struct moment {
    const void *frame;
    const ucontext_t *context;
    const void *const *passed;
    size_t passed_count;
    int signal;
    bool is_in_allocator, wants_verdict;
    const struct wire_visit *visit;
};

/* Its vector registers lie on the visit's own stack, which is a root like any mapping. */
static void describe_visited(struct wire_caller *caller, const struct wire_visit *visit)
{
    *caller = (struct wire_caller){.stack = (uintptr_t)visit,
                                   .frame = {.pc = visit->pc, .is_interrupted = true}};
    for (unsigned number = 0; number < WIRE_VISIT_REGISTERS; number++)
        wire_frame_set(&caller->frame, number, visit->registers[number]);
}

static enum wire_answer request(enum wire_scan_reason reason, struct moment moment)
{
    if (!is_due(reason))
        return WIRE_ANSWER_DONE;
    int saved_errno = errno;
    /* The collector does not stop this thread, so no handler may change the heap meanwhile. */
    uint64_t all = UINT64_MAX, blocked;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &blocked, sizeof all);
    struct wire_caller caller;
    if (moment.visit)
        describe_visited(&caller, moment.visit);
    else if (moment.context)
        caller_describe_interrupted(&caller, moment.context);
    else if (moment.is_in_allocator)
        caller_describe_here(&caller);
    else
        caller_describe(&caller, moment.frame);
    caller.signal = moment.signal;
    /* A call preserves fewer than half of the registers. */
    for (size_t i = 0; i < moment.passed_count; i++)
        caller.registers[WIRE_SAVED_REGISTERS - 1 - i] = (uintptr_t)moment.passed[i];
    unsigned asked = reason | (moment.visit ? WIRE_SCAN_IS_ORDERED : 0) |
                     (moment.wants_verdict ? WIRE_SCAN_WANTS_VERDICT : 0);
    bool can_allow = !moment.visit && !wire_scan_is_glance(reason);
    enum wire_answer answer = ask(&caller, asked | (can_allow ? WIRE_SCAN_CAN_ALLOW : 0));
    if (answer == WIRE_ANSWER_DENIED && can_allow) {
        scan_allow_collector();
        answer = ask(&caller, asked);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
    errno = saved_errno;
    return answer;
}

bool scan_on_request(const void *frame)
{
    return request(WIRE_SCAN_AT_MARK, (struct moment){frame, .wants_verdict = true}) ==
           WIRE_ANSWER_LOST;
}

void scan_at_mark(const char *name, const void *frame, const void *const *passed, size_t count)
{
    if (arena.settings.scans & WIRE_SCANS_MARKS)
        request(WIRE_SCAN_AT_MARK, (struct moment){frame, .passed = passed, .passed_count = count});
    else if (glance_is_due_at_mark(name))
        request(WIRE_GLANCE_AT_MARK,
                (struct moment){frame, .passed = passed, .passed_count = count});
}

void scan_at_frame(const void *frame, const void *const *passed, size_t count)
{
    if (glance_is_due_at_frame())
        request(WIRE_GLANCE_AT_GROWTH,
                (struct moment){frame, .passed = passed, .passed_count = count});
}

void scan_at_growth(size_t new_pages)
{
    if (glance_is_due_at_growth(new_pages))
        request(WIRE_GLANCE_AT_GROWTH, (struct moment){.is_in_allocator = true});
}

void scan_as_ordered(const struct wire_visit *visit)
{
    request(WIRE_SCAN_AT_MARK, (struct moment){.visit = visit});
}

void scan_before_teardown(void)
{
    request(WIRE_GLANCE_BEFORE_TEARDOWN, (struct moment){0});
}

void scan_after_teardown(void)
{
    request(WIRE_SCAN_AFTER_TEARDOWN, (struct moment){0});
    fatal_signals_let_finish();
}

void scan_before_end(const void *frame, const void *const *passed, size_t count)
{
    request(WIRE_SCAN_BEFORE_END, (struct moment){frame, .passed = passed, .passed_count = count});
    fatal_signals_let_finish();
}

void scan_in_handler(enum wire_scan_reason reason, int signal, const ucontext_t *context)
{
    request(reason, (struct moment){.context = context, .signal = signal});
}
