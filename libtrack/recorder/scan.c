/* Asks the collector for a scan, and waits for as long as an answer can still come. */
#include "recorder/scan.h"

#include "recorder/hooks/next.h"
#include "recorder/send.h"
#include "recorder/stacks/caller.h"
#include "wire/environment.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/prctl.h>

/* The pass under way may have missed the request, and the next may not have ended. */
enum { PASSES_TO_ANSWER = 3, PATIENCE_NS = 20000000, NAPS_UNTIL_STOPPED = 200 };

/* Clearing all of a large block would commit pages that the program may never touch. */
enum { MOST_CLEARED_BYTES = 4096 };

size_t scan_cleared_bytes;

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

static bool is_scanned(void)
{
    return arena.settings.scans && !next.blindness;
}

/* For Yama. Done only where needed, since it replaces any tracer that the program has named. */
static void allow_collector(void)
{
    syscall(SYS_prctl, PR_SET_PTRACER, (unsigned long)arena.collector_id, 0UL, 0UL, 0UL);
}

/* Whoever has new blocks filled with a pattern wants to find it there. */
static bool fills_new_blocks(char **environment)
{
    const char *tunables = wire_environment_get(environment, "GLIBC_TUNABLES");
    const char *jemalloc = wire_environment_get(environment, "MALLOC_CONF");
    return wire_environment_get(environment, "MALLOC_PERTURB_") ||
           (tunables && strstr(tunables, "perturb")) || (jemalloc && strstr(jemalloc, "junk"));
}

void scan_introduce(struct lane *lane, char **environment)
{
    if (!is_scanned())
        return;
    if (!layout.magic) {
        layout = (struct wire_layout){.magic = WIRE_LAYOUT_MAGIC,
                                      .recorder = span_of(next.own_code),
                                      .allocator = span_of(next.allocator_code),
                                      .c_library = span_of(image_range(next.c_library)),
                                      .loader = span_of(next.loader_code),
                                      .lanes = (uintptr_t)&newest_lane,
                                      .lane_link = offsetof(struct lane, next),
                                      .lane_bytes = sizeof(struct lane)};
        describe_threads(next.c_library);
        scan_cleared_bytes = fills_new_blocks(environment) ? 0 : MOST_CLEARED_BYTES;
    }
    /* A mark from outside finds no thread here to ask. */
    if (arena.settings.scans & WIRE_SCAN_AT_MARKS)
        allow_collector();
    lane_send(lane, WIRE_LAYOUT, 0, &(struct wire_call){.argument = {(uintptr_t)&layout}});
}

void scan_note_memory(const void *start, size_t bytes, enum wire_memory_user user)
{
    if (session_ready() && is_scanned())
        send_words(WIRE_MEMORY_USER, (uintptr_t)start, bytes, user);
}

void scan_note_slack_use(void)
{
    if (!layout.uses_slack)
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

/* False if the collector was denied access. */
static bool ask(const struct wire_caller *caller, unsigned flags)
{
    static const struct timespec patience = {.tv_nsec = PATIENCE_NS};
    struct wire_scans *scans = &arena.shared->scans;
    uint32_t ticket = (atomic_fetch_add(&scans->last_ticket, 2) + 2) & ~1U;
    _Atomic uint32_t *slot = wire_answer_slot(scans, ticket);
    struct wire_call call = {.argument = {(uintptr_t)caller, flags, ticket, (uint64_t)gettid()}};
    send_call(WIRE_SCAN, &call, __builtin_frame_address(0));
    arena_wake_collector();
    uint32_t first_pass = scans->passes, answer;
    while (((answer = *slot) & ~WIRE_ANSWER_DENIED) != ticket) {
        if (!arena_has_collector() || scans->passes - first_pass >= PASSES_TO_ANSWER)
            return true;
        syscall(SYS_futex, slot, FUTEX_WAIT, answer, &patience);
    }
    return answer == ticket;
}

static void request(enum wire_scan_setting moment, const void *frame)
{
    /* A vfork child has its parent's memory, and nothing of its own to scan. */
    if (!session_ready() || !is_scanned() || !(arena.settings.scans & moment) ||
        getpid() != session.pid)
        return;
    int saved_errno = errno;
    /* The collector does not stop this thread, so no handler may change the heap meanwhile. */
    uint64_t all = UINT64_MAX, blocked;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &blocked, sizeof all);
    struct wire_caller caller;
    caller_describe(&caller, frame);
    unsigned flags = moment == WIRE_SCAN_AT_EXIT ? WIRE_SCAN_IS_EXIT : 0;
    if (!ask(&caller, flags | WIRE_SCAN_CAN_ALLOW)) {
        allow_collector();
        ask(&caller, flags);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
    errno = saved_errno;
}

void scan_at_exit(void)
{
    request(WIRE_SCAN_AT_EXIT, NULL);
}

void scan_at_mark(const void *frame)
{
    request(WIRE_SCAN_AT_MARKS, frame);
}
