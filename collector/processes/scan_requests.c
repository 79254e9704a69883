/* Brings a process to a standstill in which all its blocks are known, scans it, and answers. */
#include "processes/scan_requests.h"

#include "blocks/blocks.h"
#include "processes/scan_requests.sql.h"
#include "scan/scan.h"
#include "store/store.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_STOPS = 12, FIRST_PAUSE_US = 200 }; /* the pause doubles, to under a second in all */

enum { MOST_VECTOR_WORDS = 512 };

struct request {
    struct process *process; /* NULL once it has ended */
    enum wire_scan_reason reason;
    pid_t waiting; /* or 0 */
    uint64_t caller;
    uint32_t ticket;
    bool can_allow;
    const char *mark;
};

static void enqueue(struct request request)
{
    const struct scan_notes *notes = request.process->scan_notes;
    request.mark = request.reason == WIRE_SCAN_AT_MARK ? notes->last_mark : NULL;
    if (notes->layout)
        g_queue_push_tail(&request.process->run->scan_requests,
                          g_memdup2(&request, sizeof request));
}

void scan_requests_add(struct process *process, const struct event *event)
{
    if (!event) {
        enqueue((struct request){.process = process, .reason = WIRE_SCAN_AT_MARK});
        return;
    }
    enqueue((struct request){.process = process,
                             .reason = event->argument[1] % WIRE_SCAN_CAN_ALLOW,
                             .waiting = (pid_t)event->argument[3],
                             .caller = event->argument[0],
                             .ticket = (uint32_t)event->argument[2],
                             .can_allow = event->argument[1] & WIRE_SCAN_CAN_ALLOW});
}

static bool lacks_end_scan(const struct process *process)
{
    const struct scan_notes *notes = process->scan_notes;
    bool may_have_aborted = process->ending == ENDING_UNKNOWN ||
                            (process->ending == ENDING_SIGNAL && process->status == SIGABRT);
    return notes->layout && process->blocks->heap.table.live &&
           (notes->end_scan == WIRE_SCAN_AT_MARK ||
            (notes->end_scan == WIRE_SCAN_BEFORE_ABORT && !may_have_aborted));
}

bool scan_requests_add_last(const GPtrArray *processes)
{
    bool any = false;
    for (guint i = 0; i < processes->len; i++) {
        if (lacks_end_scan(processes->pdata[i])) {
            enqueue(
                (struct request){.process = processes->pdata[i], .reason = WIRE_SCAN_BEFORE_END});
            any = true;
        }
    }
    return any;
}

static char *why_not_scanned(const struct process *process)
{
    if (process->ending == ENDING_RUNNING)
        return g_strdup("it was still running");
    if (process->ending == ENDING_SIGNAL)
        return g_strdup_printf("it was killed by signal %d (%s)", process->status,
                               g_strsignal(process->status));
    return g_strdup("it ended without notice, as by SIGKILL or a raw system call");
}

void scan_requests_finish(struct process *process)
{
    for (GList *link = process->run->scan_requests.head; link; link = link->next)
        if (((struct request *)link->data)->process == process)
            ((struct request *)link->data)->process = NULL;
    if (!lacks_end_scan(process))
        return;
    g_autofree char *why = why_not_scanned(process);
    run_gap(process->run, process->id, "%s was not scanned for lost blocks: %s",
            process->identity->executable, why);
}

/* A library's own threads may still be dropping references to what the program just released. */
static void let_threads_settle(const struct scan_service *service, const struct request *request)
{
    enum { LONGEST_WAIT_US = 250000, POLL_US = 500, IDLE_POLLS = 3 };
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT_US;
    for (int idle = 0; idle < IDLE_POLLS && g_get_monotonic_time() < deadline;) {
        service->catch_up(service->context);
        g_usleep(POLL_US);
        idle = threads_are_busy(request->process->identity->pid, request->waiting) ? 0 : idle + 1;
    }
}

static void stop(const struct scan_service *service, const struct request *request,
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

/* Why reached blocks may look lost, or NULL. */
static const char *doubt_about(const struct scan *scan, const struct wire_arena *shared)
{
    const struct heap *heap = &scan->process->blocks->heap;
    if (scan->process->misses_heap || heap->unseen_allocations || heap->unseen_frees ||
        shared->missed[WIRE_MISS_NO_RING])
        return "some of its heap calls were not seen";
    if (scan->threads.refusal == EPERM)
        return "its other threads could not be stopped, as under a debugger";
    if (scan->threads.refusal)
        return "its other threads did not stop";
    if (!scan->has_losses)
        return NULL;
    if (scan->memory.has_unread_pages)
        return "it maps more shared memory than is read";
    return heap->open_reallocs ? "a thread was in the middle of realloc" : NULL;
}

static void add_caller(struct scan *scan, pid_t tid, const struct wire_caller *caller)
{
    struct thread thread = {.tid = tid,
                            .stack = caller->stack,
                            .registers = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    g_array_append_vals(thread.registers, caller->registers, WIRE_SAVED_REGISTERS);
    uint64_t vectors[MOST_VECTOR_WORDS];
    size_t bytes = MIN(caller->vectors.end - caller->vectors.start, sizeof vectors);
    if (bytes && memory_read(&scan->memory, caller->vectors.start, vectors, bytes))
        g_array_append_vals(thread.registers, vectors, (guint)(bytes / sizeof *vectors));
    g_array_append_val(scan->threads.all, thread);
    scan->caller_is_fiber = caller->is_fiber;
    scan->handler_stack = caller->handler_stack;
}

static void store(const struct scan *scan, const struct request *request, const char *doubt,
                  const char *failure, uint64_t began_ns)
{
    struct process *process = request->process;
    struct scan_notes *notes = process->scan_notes;
    const char *executable = process->identity->executable;
    bool is_last = request->reason != WIRE_SCAN_AT_MARK;
    store_write(process->run->record, SQL_scan, "iuusssi", scan->id, process->id, (uint32_t)is_last,
                request->mark, doubt, failure, (int64_t)(wire_monotonic_ns() - began_ns));
    if (is_last)
        notes->end_scan = request->reason;
    if (failure) {
        run_gap(process->run, process->id, "%s was not scanned for lost blocks: %s", executable,
                failure);
        return;
    }
    if (doubt && is_last)
        run_gap(process->run, process->id, "the scan of %s for lost blocks is in doubt: %s",
                executable, doubt);
    /* The holders at the last mark are kept beside those that teardown has left. */
    if (notes->last_scan && !is_last)
        store_write(process->run->record, SQL_forget_holders, "i", notes->last_scan);
    notes->last_scan = scan->id;
}

/* False if the process should allow access and ask again. */
static bool serve(const struct scan_service *service, const struct request *request,
                  struct scan *scan)
{
    uint64_t began_ns = wire_monotonic_ns();
    struct wire_caller caller = {0};
    const char *doubt = NULL, *failure = NULL;
    errno = 0;
    if (!memory_read(&scan->memory, scan->process->scan_notes->layout, &scan->layout,
                     sizeof scan->layout) ||
        scan->layout.magic != WIRE_LAYOUT_MAGIC ||
        (request->waiting &&
         !memory_read(&scan->memory, request->caller, &caller, sizeof caller))) {
        /* Its ending will tell; and one that nobody holds may be in the middle of an exec. */
        if (errno == ESRCH || (!request->waiting && errno != EPERM))
            return true;
        if (request->can_allow)
            return false;
        failure = "its memory may not be read; it is not dumpable, changed its user, or the system "
                  "forbids ptrace";
    } else {
        if (scan->is_at_exit && scan->process->probed)
            let_threads_settle(service, request);
        stop(service, request, &scan->threads);
        if (scan->is_at_exit)
            processes_store_before_end(service->processes, scan->process);
        if (request->waiting)
            add_caller(scan, request->waiting, &caller);
        failure = scan_run(scan);
        doubt = doubt_about(scan, service->shared);
        threads_resume(&scan->threads);
        if (failure == scan_process_is_gone) /* as if it had been killed a moment earlier */
            return true;
    }
    store(scan, request, doubt, failure, began_ns);
    return true;
}

static void answer(struct wire_scans *shared, uint32_t ticket, bool is_done)
{
    _Atomic uint32_t *slot = wire_answer_slot(shared, ticket);
    *slot = ticket | (is_done ? 0 : WIRE_ANSWER_DENIED);
    syscall(SYS_futex, slot, FUTEX_WAKE, INT32_MAX);
}

void scan_requests_serve(const struct scan_service *service)
{
    struct run *run = service->processes->run;
    /* Those that come meanwhile wait for the next pass, or they could keep this one going. */
    for (unsigned left = run->scan_requests.length; left > 0; left--) {
        g_autofree struct request *request = g_queue_pop_head(&run->scan_requests);
        bool is_done = true;
        if (request->process) {
            struct scan scan = {.process = request->process,
                                .id = ++run->last.scan,
                                .is_at_exit = request->reason == WIRE_SCAN_AFTER_TEARDOWN};
            memory_open(&scan.memory, request->waiting ?: request->process->identity->pid);
            is_done = serve(service, request, &scan);
            memory_close(&scan.memory);
        }
        if (request->waiting)
            answer(&service->shared->scans, request->ticket, is_done);
    }
    service->shared->scans.passes++;
}
