/* Queues the scans that are asked for, and notices the process that ends without one. */
#include "processes/scan_requests.h"

#include "blocks/blocks.h"
#include "owners/explainer.h"

#include <signal.h>

static void enqueue(struct scan_request request)
{
    const struct scan_notes *notes = request.process->scan_notes;
    request.mark = request.reason == WIRE_SCAN_AT_MARK || request.reason == WIRE_GLANCE_AT_MARK
                       ? notes->last_mark
                       : NULL;
    struct run *run = request.process->run;
    if (!notes->layout && !request.waiting)
        return;
    if (request.is_ordered && run->ordered.left++ == 0)
        run->ordered.failure = NULL;
    g_queue_push_tail(&run->scan_requests, g_memdup2(&request, sizeof request));
}

void scan_requests_add(struct process *process, const struct event *event)
{
    enqueue((struct scan_request){.process = process,
                                  .reason = event->argument[1] % WIRE_SCAN_CAN_ALLOW,
                                  .waiting = (pid_t)event->argument[3],
                                  .caller = event->argument[0],
                                  .ticket = (uint32_t)event->argument[2],
                                  .can_allow = event->argument[1] & WIRE_SCAN_CAN_ALLOW,
                                  .is_ordered = event->argument[1] & WIRE_SCAN_IS_ORDERED,
                                  .wants_verdict = event->argument[1] & WIRE_SCAN_WANTS_VERDICT});
}

void scan_requests_add_own(struct process *process, enum wire_scan_reason reason)
{
    enqueue((struct scan_request){.process = process, .reason = reason});
}

void scan_requests_order(struct process *process)
{
    enqueue(
        (struct scan_request){.process = process, .reason = WIRE_SCAN_AT_MARK, .is_ordered = true});
}

bool scan_requests_are_delivered(const struct run *run)
{
    return !run->ordered.left &&
           explainer_count_stored(run->explainer) >= run->ordered.explanations;
}

static bool lacks_end_scan(const struct process *process)
{
    const struct scan_notes *notes = process->scan_notes;
    bool may_have_aborted = process->ending == ENDING_UNKNOWN ||
                            (process->ending == ENDING_SIGNAL && process->status == SIGABRT);
    return notes->layout && process->blocks->heap.table.live &&
           !process->identity->is_of_desktop_bus &&
           (notes->end_scan == WIRE_SCAN_AT_MARK ||
            (notes->end_scan == WIRE_SCAN_BEFORE_ABORT && !may_have_aborted));
}

bool scan_requests_add_last(const GPtrArray *processes)
{
    bool any = false;
    for (guint i = 0; i < processes->len; i++) {
        if (lacks_end_scan(processes->pdata[i])) {
            scan_requests_add_own(processes->pdata[i], WIRE_SCAN_BEFORE_END);
            any = true;
        }
    }
    return any;
}

static char *why_not_scanned(const struct process *process)
{
    if (process->ending == ENDING_RUNNING)
        return g_strdup("it was still running");
    if (process->ending == ENDING_EXEC)
        return g_strdup("it went on to run another program");
    if (process->ending == ENDING_UNKNOWN && process->run->options.attaches)
        return g_strdup("it ended by a signal or a raw system call before track had left");
    if (process->ending == ENDING_SIGNAL)
        return g_strdup_printf("it was killed by signal %d (%s)", process->status,
                               g_strsignal(process->status));
    return g_strdup("it ended without notice, as by SIGKILL or a raw system call");
}

void scan_requests_finish(struct process *process)
{
    for (GList *link = process->run->scan_requests.head; link; link = link->next)
        if (((struct scan_request *)link->data)->process == process)
            ((struct scan_request *)link->data)->process = NULL;
    if (process->run->scan && scan_is_of(process->run->scan, process))
        scan_finish(process->run);
    if (!lacks_end_scan(process))
        return;
    g_autofree char *why = why_not_scanned(process);
    run_gap(process->run, process->id, "%s was not scanned for lost blocks: %s",
            process->identity->executable, why);
}

void scan_requests_serve(const struct scan_service *service)
{
    struct run *run = service->processes->run;
    /* Those that come meanwhile wait for the next pass, or they could keep this one going. */
    for (unsigned left = run->scan_requests.length; left > 0; left--) {
        scan_finish(run); /* one graph at a time bounds the collector's memory */
        g_autofree struct scan_request *request = g_queue_pop_head(&run->scan_requests);
        scan_begin(service, request);
    }
    if (run->scan && scan_is_done(run->scan))
        scan_finish(run);
    explainer_store(run->explainer, false);
    service->shared->scans.passes++;
}
