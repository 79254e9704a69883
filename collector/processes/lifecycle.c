/* Makes, snapshots and ends the parts of a process. */
#include "processes/lifecycle.h"

#include "base/proc.h"
#include "blocks/blocks.h"
#include "objects/objects.h"
#include "ownership/ownership.h"
#include "probes/probes.h"
#include "processes/lifecycle.sql.h"
#include "processes/own_operators.h"
#include "processes/scan_requests.h"
#include "resident/resident.h"
#include "state/misuses.h"
#include "state/modules.h"
#include "state/thinning.h"

#include <validate.h>

#include <sys/wait.h>

struct process *process_new(struct run *run, struct identity *identity,
                            const struct identity *parent, bool forked, int64_t time_ns)
{
    struct process *process = identity->process = g_new(struct process, 1);
    *process = (struct process){.run = run,
                                .id = identity->id = ++run->last.process,
                                .identity = identity,
                                .forked = forked || run->options.attaches,
                                .status = -1,
                                .time_ns = time_ns};
    const struct process *forked_from = forked && parent ? parent->process : NULL;
    process->misses_heap = forked_from && forked_from->misses_heap;
    process->misuses = misuses_new(run, process->id);
    process->modules = modules_new(run);
    process->groups = groups_new(process);
    process->scan_notes = scan_notes_new(!process->forked);
    process->windows = windows_new(process);
    process->blocks = blocks_new(process);
    process->resident = resident_new(process);
    process->objects = objects_new(process, forked_from ? forked_from->objects : NULL);
    process->probed = run->options.probes ? probed_new(run->probes, process) : NULL;
    sql_add_process(run->record, process->id, parent ? parent->id : 0, identity->pid, forked,
                    identity->executable, identity->command, time_ns, ENDING_RUNNING);
    if (run->options.attaches)
        process_note_older(process, ABSENT,
                           thread_status_number(process_live_thread(identity->pid), "RssAnon")
                               << 10);
    return process;
}

void process_note_older(struct process *process, int64_t count, int64_t bytes)
{
    process->scan_notes->older_bytes = (uint64_t)bytes;
    sql_note_older(process->run->record, count, bytes, process->id);
}

/* Nothing else would show a program that was started past the C library, without the recorder. */
static void report_unannounced_exit(struct run *run, const struct identity *identity)
{
    run_gap(run, identity->id,
            "a process of %s made a raw system call to exit, or to run a program that was not "
            "recorded",
            identity->executable);
}

/* With blocks it has a gap already, for the scan that it missed. */
static bool has_left_silently(const struct process *process)
{
    return !process->run->options.attaches && process->scan_notes->layout &&
           !process->blocks->heap.table.live && !process->identity->has_said_exit &&
           !process->damaged;
}

void process_end(struct process *process)
{
    if (process->ended_ns)
        return;
    process->ended_ns = MAX(process->run->clock.now_ns, 1);
    if (process->ending == ENDING_RUNNING && process->identity->has_ended)
        process->ending = ENDING_UNKNOWN;
    scan_requests_finish(process);
    ownership_settle(process, NULL);
    own_operators_see_stacks(process);
}

void process_finish(struct process *process)
{
    process_end(process);
    process_snapshot(process, (struct snapshot){.kind = SNAPSHOT_END,
                                                .time_ns = process->ended_ns,
                                                .writes_totals = true});
    sql_end_process(process->run->record, process->time_ns, process->ending, process->status,
                    process->id);
    if (has_left_silently(process) && process->ending == ENDING_IMMEDIATE_EXIT)
        report_unannounced_exit(process->run, process->identity);
    process->identity->has_vanished =
        has_left_silently(process) && process->ending == ENDING_UNKNOWN;
    process->identity->process = NULL;
    probed_free(process->probed);
    objects_free(process->objects);
    resident_free(process->resident);
    blocks_free(process->blocks);
    groups_free(process->groups);
    scan_notes_free(process->scan_notes);
    windows_free(process->windows);
    modules_free(process->modules);
    misuses_free(process->misuses);
    g_free(process);
}

static void store_totals(struct process *process)
{
    const struct sites *sites = &process->blocks->sites;
    misuses_store(process->misuses);
    groups_store(process->groups);
    sql_update_process(process->run->record, process->damaged, sites->usage[SPACE_HEAP].total.count,
                       sites->usage[SPACE_HEAP].live.bytes, sites->usage[SPACE_HEAP].peak_count,
                       sites->usage[SPACE_HEAP].peak_bytes, sites->peak_frame, sites->peak_epoch,
                       process->resident->peak, process->swaps, process->id);
}

static void store_snapshot(const struct process *process, const struct snapshot *snapshot)
{
    struct run *run = process->run;
    const struct space_usage *usage = process->blocks->sites.usage;
    const int64_t *parts = process->resident->parts;
    sql_add_snapshot(run->record, snapshot->id, process->id, snapshot->kind, snapshot->name,
                     stacks_keep(run->stacks, snapshot->stack), process->epoch, process->frame,
                     snapshot->time_ns, usage[SPACE_HEAP].live.count, usage[SPACE_HEAP].live.bytes,
                     usage[SPACE_MAPPING].live.bytes, usage[SPACE_POOL].live.bytes,
                     process->resident->is_known ? parts[RESIDENT_HEAP] : ABSENT,
                     parts[RESIDENT_FREE], parts[RESIDENT_MAPPINGS], parts[RESIDENT_STACKS],
                     parts[RESIDENT_FILES], parts[RESIDENT_REST], process->resident->recorder);
}

void process_snapshot(struct process *process, struct snapshot snapshot)
{
    struct run *run = process->run;
    snapshot.id = ++run->last.snapshot;
    snapshot.time_ns = process->time_ns = MAX(process->time_ns, snapshot.time_ns);
    if (snapshot.name)
        resident_measure(process->resident);
    store_snapshot(process, &snapshot);
    VALIDATE_SOMETIMES(snapshot.kind == SNAPSHOT_END ? 1 : snapshot.id,
                       blocks_flaw(process->blocks) ?: objects_flaw(process->objects));
    blocks_store(process->blocks, &snapshot);
    if (process->has_objects) {
        ownership_locate_holders(process->objects, snapshot.kind == SNAPSHOT_END);
        objects_store(process->objects, &snapshot);
    }
    if (snapshot.name)
        process->scan_notes->last_mark = run_text(run, snapshot.name);
    windows_store(process->windows, &snapshot);
    thinning_check(run);
    if (snapshot.writes_totals)
        store_totals(process);
    process->epoch += snapshot.kind != SNAPSHOT_TICK;
    process->awaits_tick = false;
    process->awaits_totals = !snapshot.writes_totals || process->blocks->sites.for_row->len;
}

void process_lose_events(struct process *process)
{
    if (!process->damaged)
        run_gap(process->run, process->id,
                "events were lost: the program wrote over libtrack's shared memory");
    process->damaged = process->awaits_totals = true;
}

void process_reaped(struct run *run, struct identity *identity, int wait_status)
{
    bool was_killed = WIFSIGNALED(wait_status);
    enum ending ending = was_killed ? ENDING_SIGNAL : ENDING_IMMEDIATE_EXIT;
    int status = was_killed ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    struct process *process = identity->process;
    if (!process) {
        sql_explain_ending(run->record, ending, status, identity->id);
        if (identity->has_vanished && !was_killed)
            report_unannounced_exit(run, identity);
        identity->has_vanished = false;
    } else if (process->ending != ENDING_EXEC) {
        process->status = status;
        if (was_killed || process->ending != ENDING_EXIT)
            process->ending = ending;
    }
}
