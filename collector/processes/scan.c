/* Brings a process to a standstill in which all its blocks are known, and keeps that short. */
#include "processes/scan.h"

#include "base/thread.h"
#include "blocks/blocks.h"
#include "capture/extents.h"
#include "capture/unjoined.h"
#include "custody/custody.h"
#include "libraries/libraries.h"
#include "orphans/orphans.h"
#include "owners/explainer.h"
#include "ownership/ownership.h"
#include "passes/passes.sql.h"
#include "probes/probes.h"
#include "processes/allowance.h"
#include "processes/lifecycle.h"
#include "processes/scan.sql.h"
#include "resident/resident.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <validate.h>

enum { TYPICAL_BLOCK_BYTES = 256 };
enum { MOST_STOPS = 12, FIRST_PAUSE_US = 200 }; /* the pause doubles, to under a second in all */

/* Whatever caused this has a gap of its own. */
static const char unseen_calls[] = "some of its heap calls were not seen";

struct scan {
    struct scan_request request;
    struct wire_scans *shared;
    int64_t id;
    uint64_t began_ns, ended_ns;
    struct capture capture;
    bool is_captured;
    struct reach reach;
    struct orphans *orphans; /* or NULL */
    struct map losses;
    struct graph *extents; /* or NULL */
    struct map unjoined;
    struct explanation *explanation; /* or NULL */
    const char *failure;
    const char *doubt;           /* about all that it finds, or does not find */
    const char *doubt_of_losses; /* about what looks lost */
    GThread *thread;
    _Atomic bool is_done;
};

static void wake_all(_Atomic uint32_t *word, uint32_t value)
{
    *word = value;
    syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

static void answer(const struct scan *scan, enum wire_answer answer)
{
    if (scan->request.waiting)
        wake_all(wire_answer_slot(scan->shared, scan->request.ticket),
                 scan->request.ticket + answer);
}

/* A library's own threads may still be dropping references to what the program just released. */
static void let_threads_settle(const struct scan_service *service,
                               const struct scan_request *request)
{
    enum { LONGEST_WAIT_US = 250000, POLL_US = 500, IDLE_POLLS = 3 };
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT_US;
    for (int idle = 0; idle < IDLE_POLLS && g_get_monotonic_time() < deadline;) {
        service->catch_up(service->context);
        g_usleep(POLL_US);
        idle = threads_are_busy(request->process->identity->pid, request->waiting) ? 0 : idle + 1;
    }
}

static void stop(const struct scan_service *service, const struct scan_request *request,
                 struct threads *threads)
{
    pid_t pid = request->process->identity->pid;
    service->shared->scans.awaited_pid = (uint32_t)pid;
    for (unsigned stops = 1, pause = FIRST_PAUSE_US;; stops++, pause *= 2) {
        threads_stop(threads, pid, request->waiting);
        service->catch_up(service->context);
        if (!request->process->blocks->heap.open_reallocs || threads->refusal ||
            !threads->all->len || stops == MOST_STOPS)
            break;
        threads_resume(threads);
        g_usleep(pause);
    }
    service->shared->scans.awaited_pid = 0;
}

static void note_doubts(struct scan *scan, const struct threads *threads,
                        const struct wire_arena *shared)
{
    const struct process *process = scan->request.process;
    const struct heap *heap = &process->blocks->heap;
    if (process->misses_heap || heap->unseen_allocations || heap->unseen_frees ||
        carving_misses_frees(heap->carving) || shared->missed[WIRE_MISS_NO_RING])
        scan->doubt = unseen_calls;
    else if (threads->refusal == EPERM)
        scan->doubt = "its other threads could not be stopped, as under a debugger";
    else if (threads->refusal)
        scan->doubt = "its other threads did not stop";
    if (heap->open_reallocs)
        scan->doubt_of_losses = "a thread was in the middle of realloc";
}

/* The copy lives until copy_ticket changes. */
static pid_t have_process_copied(void *context)
{
    static const struct timespec patience = {.tv_nsec = 20000000};
    enum { MOST_WAITS = 1000 };
    struct scan *scan = context;
    const struct scan_request *request = &scan->request;
    _Atomic uint32_t *slot = wire_answer_slot(scan->shared, request->ticket);
    scan->shared->copy_ticket = request->ticket;
    answer(scan, WIRE_ANSWER_COPY);
    uint32_t asked = request->ticket + WIRE_ANSWER_COPY;
    for (int i = 0; i < MOST_WAITS && *slot == asked && capture_is_still_there(&scan->capture); i++)
        syscall(SYS_futex, slot, FUTEX_WAIT, asked, &patience);
    struct wire_caller caller;
    return *slot != asked &&
                   memory_read(&scan->capture.memory, request->caller, &caller, sizeof caller)
               ? caller.copy
               : 0;
}

static void read_memory(struct scan *scan)
{
    scan->failure = capture_read(&scan->capture);
    VALIDATE(scan->failure ? NULL : graph_flaw(scan->capture.graph));
    scan->is_captured = true;
}

static void *run_passes(void *context)
{
    struct scan *scan = context;
    if (!scan->is_captured)
        read_memory(scan);
    if (memory_has_unread_pages(&scan->capture.memory))
        scan->doubt_of_losses = "it maps more shared memory than is read";
    capture_close(&scan->capture);
    if (scan->shared->copy_ticket)
        wake_all(&scan->shared->copy_ticket, 0);
    if (!scan->failure && scan->capture.graph && !wire_scan_is_glance(scan->request.reason)) {
        if (!scan->reach.graph)
            reach_find(&scan->reach, scan->capture.graph);
        scan->losses = losses_find(&scan->reach);
    }
    scan->ended_ns = wire_monotonic_ns();
    scan->is_done = true;
    return NULL;
}

/* With their counts to go by, objects need not be lost to be leaks. */
static const struct reach *reach_for_objects(const struct scan *scan)
{
    return scan->orphans && probed_has_counts_in_line(scan->request.process->probed)
               ? &scan->orphans->reach
               : &scan->reach;
}

static void store_evidence(const struct scan *scan, pid_t tid)
{
    libraries_store_evidence(scan->request.process, tid, &scan->reach, scan->id);
    custody_store(scan->request.process, tid, reach_for_objects(scan));
}

static void store(struct scan *scan)
{
    const struct scan_request *request = &scan->request;
    struct process *process = request->process;
    struct run *run = process->run;
    struct scan_notes *notes = process->scan_notes;
    const char *executable = process->identity->executable;
    const char *doubt = scan->doubt ?: scan->reach.lost_count ? scan->doubt_of_losses : NULL;
    bool is_last = wire_scan_is_last(request->reason);
    sql_scan(run->record, scan->id, process->id, is_last, request->mark, doubt, scan->failure,
             scan->ended_ns - scan->began_ns);
    bool stands_for_end = is_last || (notes->is_left && request->is_ordered);
    if (stands_for_end)
        notes->end_scan = is_last ? request->reason : WIRE_SCAN_BEFORE_END;
    if (scan->failure) {
        run_gap(run, process->id, "%s was not scanned for lost blocks: %s", executable,
                scan->failure);
        return;
    }
    if (doubt && doubt != unseen_calls && stands_for_end)
        run_gap(run, process->id, "the scan of %s for lost blocks is in doubt: %s", executable,
                doubt);
    /* The holders at the last mark are kept beside those that teardown has left. */
    if (notes->last_scan && !is_last)
        sql_forget_holders(run->record, notes->last_scan);
    notes->last_scan = scan->id;
    if (scan->extents)
        strays_store(scan->extents, run, scan->id);
    MAP_EACH (struct unjoined, threads, &scan->unjoined)
        sql_stray(run->record, scan->id, threads->site, threads->count, threads->bytes);
    if (!scan->reach.graph)
        return;
    if (scan->capture.finds_older)
        process_note_older(process, (int64_t)scan->capture.older_count,
                           (int64_t)scan->capture.older_bytes);
    if (is_last && !notes->knows_inherited && !run->options.attaches &&
        reach_count_kept_by(&scan->reach, ROOT_PARENT))
        run_note(run, process->id,
                 "a forked child of %s may have lost more blocks than were found: its free memory "
                 "could not be told from the blocks that it inherited",
                 executable);
    bool has_torn_down = request->reason == WIRE_SCAN_AFTER_TEARDOWN;
    bool judges_counts = is_last && probed_has_counts_in_line(process->probed);
    if (judges_counts)
        probed_keep_the_reachable(process->probed, reach_for_objects(scan), has_torn_down);
    if (has_torn_down || judges_counts)
        ownership_settle(process, reach_for_objects(scan));
    orphans_store(scan->orphans, run, scan->id);
    if (!is_last)
        store_evidence(scan, process->identity->pid);
    reach_store(&scan->reach, run, scan->id);
    losses_store(&scan->losses, scan->reach.graph, run, scan->id);
}

static enum heap_moment moment_of(enum wire_scan_reason reason)
{
    return wire_scan_is_last(reason)               ? MOMENT_END
           : reason == WIRE_GLANCE_BEFORE_TEARDOWN ? MOMENT_EXIT
           : reason == WIRE_GLANCE_AT_GROWTH       ? MOMENT_GROWTH
                                                   : MOMENT_MARK;
}

static void take_blocks(struct scan *scan, GArray *anchors)
{
    const struct scan_request *request = &scan->request;
    struct process *process = request->process;
    capture_take_blocks(&scan->capture, process, anchors);
    if (explainer_is_for(process->run->explainer, process))
        scan->explanation = explainer_begin(process->run->explainer, process, scan->capture.graph,
                                            moment_of(request->reason), request->mark);
}

/* Rules are applied only by the report, so a process that has some is never told of a loss. */
static enum wire_answer give_verdict(struct scan *scan)
{
    if (scan->failure || !scan->capture.graph)
        return WIRE_ANSWER_DONE;
    reach_find(&scan->reach, scan->capture.graph);
    bool is_sure = !scan->doubt && !scan->doubt_of_losses && !scan->request.process->has_leak_rules;
    return is_sure && scan->reach.lost_count ? WIRE_ANSWER_LOST : WIRE_ANSWER_DONE;
}

/* All that the process has to wait for. */
static void pause_process(const struct scan_service *service, struct scan *scan)
{
    const struct scan_request *request = &scan->request;
    struct process *process = request->process;
    bool has_torn_down = request->reason == WIRE_SCAN_AFTER_TEARDOWN;
    if (has_torn_down && process->probed)
        let_threads_settle(service, request);
    struct threads threads;
    if (wire_scan_is_glance(request->reason))
        threads_list(&threads, process->identity->pid, request->waiting);
    else
        stop(service, request, &threads);
    note_doubts(scan, &threads, service->shared);
    size_t blocks = process->blocks->heap.table.live +
                    carving_store_count(process->blocks->heap.carving) +
                    process->scan_notes->older_bytes / TYPICAL_BLOCK_BYTES;
    capture_take_threads(&scan->capture, &threads);
    if (scan->capture.caller.signal)
        sql_note_signal(process->run->record, scan->capture.caller.signal,
                        stacks_keep(process->run->stacks, capture_stack(&scan->capture, process)),
                        process->id);
    if (blocks && explainer_has_types(process->run->explainer, process))
        capture_take_frames(&scan->capture);
    /* A process that is exiting would only wait for the next scan instead. */
    bool is_frozen = blocks && !request->wants_verdict &&
                     moment_of(request->reason) < MOMENT_EXIT &&
                     capture_freeze(&scan->capture, blocks, have_process_copied, scan);
    if (has_torn_down)
        processes_store_before_end(service->processes, process);
    g_autoptr(GArray) anchors =
        has_torn_down && process->probed ? probed_addresses(process->probed) : NULL;
    if ((blocks || (anchors && anchors->len)) && !is_frozen) {
        take_blocks(scan, g_steal_pointer(&anchors));
        read_memory(scan);
    }
    capture_check_frames(&scan->capture);
    /* After its last scan there will be no process left to read. */
    if (blocks && wire_scan_is_last(request->reason) && !scan->failure) {
        reach_find(&scan->reach, scan->capture.graph);
        if (scan->reach.lost_count && capture_blind_roots(&scan->capture)) {
            reach_clear(&scan->reach);
            reach_find(&scan->reach, scan->capture.graph);
        }
        scan->orphans = orphans_find(&scan->reach, scan->capture.memory.tid);
        store_evidence(scan, scan->capture.memory.tid);
    }
    if (wire_scan_is_last(request->reason) && !scan->failure) {
        scan->unjoined = capture_unjoined(&scan->capture, process);
        scan->extents = capture_extents(&scan->capture, process, scan->reach.root);
    }
    threads_resume(&threads);
    answer(scan, request->wants_verdict ? give_verdict(scan) : WIRE_ANSWER_DONE);
    if (is_frozen)
        take_blocks(scan, NULL);
    scan->is_captured = !is_frozen;
}

/* A process that waits has all its blocks known, so this is the best time. */
static void measure_resident(const struct scan_request *request)
{
    struct process *process = request->process;
    if (moment_of(request->reason) >= MOMENT_EXIT
            ? resident_measure_at_end(process->resident, request->waiting)
            : resident_measure(process->resident))
        process_snapshot(process, (struct snapshot){.kind = SNAPSHOT_TICK,
                                                    .time_ns = process->run->clock.now_ns});
}

void scan_begin(const struct scan_service *service, const struct scan_request *request)
{
    struct run *run = service->processes->run;
    bool is_glance = wire_scan_is_glance(request->reason);
    struct scan *scan = run->scan = g_new(struct scan, 1);
    *scan = (struct scan){.request = *request,
                          .shared = &service->shared->scans,
                          .id = is_glance ? 0 : ++run->last.scan,
                          .began_ns = wire_monotonic_ns(),
                          .is_captured = true,
                          .failure = capture_process_is_gone};
    /* Other threads' latest blocks may be unknown yet, and in a glance nothing else asks for them.
     */
    if (is_glance && request->process)
        service->catch_up(service->context);
    if (request->process)
        measure_resident(request);
    if (!request->process || !request->process->scan_notes->layout ||
        (is_glance && !allowance_take(request->process, moment_of(request->reason), false))) {
        answer(scan, WIRE_ANSWER_DONE);
    } else if (capture_open(&scan->capture, request->process, request->waiting, request->caller)) {
        scan->failure = NULL;
        pause_process(service, scan);
    } else {
        /* Its ending will tell; and one that nobody holds may be in the middle of an exec. */
        bool is_denied = errno != ESRCH && (request->waiting || errno == EPERM);
        if (is_denied && !request->can_allow)
            scan->failure = "its memory may not be read; it is not dumpable, changed its user, or "
                            "the system forbids ptrace";
        answer(scan, is_denied && request->can_allow ? WIRE_ANSWER_DENIED : WIRE_ANSWER_DONE);
    }
    if (!wire_scan_is_last(request->reason) && !scan->failure)
        scan->thread = thread_start_helper("scan", run_passes, scan);
    if (!scan->thread) {
        run_passes(scan);
        scan_finish(run);
    }
}

bool scan_is_done(const struct scan *scan)
{
    return scan->is_done;
}

bool scan_is_of(const struct scan *scan, const struct process *process)
{
    return scan->request.process == process;
}

void scan_finish(struct run *run)
{
    g_autofree struct scan *scan = g_steal_pointer(&run->scan);
    if (!scan)
        return;
    if (scan->thread)
        g_thread_join(scan->thread);
    enum wire_scan_reason reason = scan->request.reason;
    /* Otherwise it is as if the process had been killed a moment earlier, or will ask again. */
    if (scan->failure != capture_process_is_gone && !wire_scan_is_glance(reason))
        store(scan);
    bool is_explained =
        scan->explanation && !scan->failure &&
        (wire_scan_is_glance(reason) || scan->request.is_ordered ||
         allowance_take(scan->request.process, moment_of(reason), scan->reach.lost_count));
    graph_free(scan->extents);
    map_clear(&scan->unjoined);
    orphans_free(scan->orphans);
    map_clear(&scan->losses);
    reach_clear(&scan->reach);
    explainer_add(run->explainer, scan->explanation,
                  is_explained ? g_steal_pointer(&scan->capture.graph) : NULL);
    graph_free(scan->capture.graph);
    if (scan->request.is_ordered) {
        run->ordered.left--;
        run->ordered.explanations = explainer_count_added(run->explainer);
        if (scan->failure && scan->failure != capture_process_is_gone)
            run->ordered.failure = scan->failure;
    }
}
