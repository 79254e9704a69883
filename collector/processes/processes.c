/* Keeps program images apart, although an exec keeps the pid and pids are used again. */
#include "processes/processes.h"

#include "blocks/blocks.h"
#include "owners/explainer.h"
#include "processes/arrivals.h"
#include "processes/desktop_bus.h"
#include "processes/heirs.h"
#include "processes/leak_settings.h"
#include "processes/own_operators.h"
#include "processes/scan_requests.h"
#include "resident/resident.h"

#define KEY(number) GUINT_TO_POINTER((guint)(number))

struct processes *processes_new(struct run *run)
{
    struct processes *processes = g_new(struct processes, 1);
    *processes = (struct processes){.run = run,
                                    .arrivals = arrivals_new(run),
                                    .heirs = heirs_new(),
                                    .live = g_ptr_array_new(),
                                    .pids_to_watch = g_array_new(FALSE, FALSE, sizeof(pid_t)),
                                    .by_token = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                    .by_pid = g_hash_table_new(NULL, NULL)};
    run->own_operators = own_operators_new(run);
    run->explainer = explainer_new(run);
    return processes;
}

void processes_free(struct processes *processes)
{
    for (guint i = 0; i < processes->live->len; i++)
        heirs_finish(processes->heirs, processes->live->pdata[i]);
    heirs_free(processes->heirs);
    g_clear_pointer(&processes->run->own_operators, own_operators_free);
    explainer_store(processes->run->explainer, true);
    g_clear_pointer(&processes->run->explainer, explainer_free);
    arrivals_free(processes->arrivals);
    g_ptr_array_unref(processes->live);
    g_array_unref(processes->pids_to_watch);
    g_hash_table_destroy(processes->by_pid);
    g_hash_table_destroy(processes->by_token);
    g_free(processes);
}

struct process *processes_find(const struct processes *processes, uint32_t token)
{
    const struct identity *identity = g_hash_table_lookup(processes->by_token, KEY(token));
    return identity ? identity->process : NULL;
}

static void end(struct processes *processes, struct identity *identity)
{
    if (!identity || identity->has_ended)
        return;
    identity->has_ended = true;
    processes->ended_count++;
}

/* Gives the image that an exec replaced, if it was one. */
static struct identity *replace_holder_of_pid(struct processes *processes, pid_t pid, bool forked)
{
    struct identity *previous = g_hash_table_lookup(processes->by_pid, KEY(pid));
    if (!previous || previous->has_ended)
        return NULL;
    end(processes, previous);
    enum ending *ending = &previous->process->ending;
    if (*ending == ENDING_RUNNING && !forked)
        *ending = ENDING_EXEC;
    return *ending == ENDING_EXEC && !forked ? previous : NULL;
}

static void introduce(struct processes *processes, uint32_t token, const struct event *event)
{
    struct run *run = processes->run;
    pid_t pid = (pid_t)event->argument[0];
    bool forked = event->argument[2] != 0;
    const struct identity *parent = replace_holder_of_pid(processes, pid, forked);
    if (!parent)
        parent = forked ? g_hash_table_lookup(processes->by_token, KEY(event->argument[2]))
                        : g_hash_table_lookup(processes->by_pid, KEY(event->argument[1]));
    /* Its parent may have ended while it was being loaded. */
    if (!parent && !forked)
        parent = g_hash_table_lookup(processes->by_token,
                                     KEY(arrivals_starter(processes->arrivals, pid)));

    struct identity *identity = g_new(struct identity, 1);
    *identity = (struct identity){
        .token = token,
        .pid = pid,
        .executable = forked && parent ? parent->executable : run_text(run, event->text[0] ?: ""),
        .command = forked && parent ? parent->command : run_text(run, event->text[1] ?: ""),
    };
    identity->is_of_desktop_bus = desktop_bus_includes(identity, parent);
    g_hash_table_insert(processes->by_token, KEY(token), identity);
    g_hash_table_insert(processes->by_pid, KEY(pid), identity);
    g_ptr_array_add(processes->live, process_new(run, identity, parent, forked, event->time_ns));
    if (forked && parent && parent->process) {
        scan_notes_inherit(identity->process, parent->process, event->argument[3]);
        leak_settings_inherit(identity->process, parent->process);
        heirs_child_came(identity->process, parent->process, event->argument[3]);
    }
    g_array_append_val(processes->pids_to_watch, pid);
    if (!forked)
        arrivals_came(processes->arrivals, pid, identity->executable);
}

static void expect(struct processes *processes, struct process *process, const struct event *event)
{
    struct arrival arrival = {.pid = (pid_t)event->argument[0],
                              .program = (enum wire_program)event->argument[1],
                              .path = run_text(processes->run, event->text[0] ?: "a program"),
                              .started_by = process->id,
                              .token = process->identity->token,
                              .time_ns = event->time_ns,
                              .may_have_come = event->kind == WIRE_SPAWNED};
    if (arrival.program == WIRE_PROGRAM_JUDGED_APART) {
        run_note(processes->run, 0, "%s was left to a track gate of its own", arrival.path);
        return;
    }
    arrivals_expect(processes->arrivals, arrival);
    if (arrival.pid > 0)
        g_array_append_val(processes->pids_to_watch, arrival.pid);
}

void processes_apply(struct processes *processes, uint32_t token, const struct event *event)
{
    if (event->kind == WIRE_PROCESS && !g_hash_table_contains(processes->by_token, KEY(token)))
        introduce(processes, token, event);
    struct process *process = processes_find(processes, token);
    if (!process || event->kind == WIRE_PROCESS)
        return;
    pid_t pid = (pid_t)event->argument[0];
    /* A vfork child speaks through its parent's ring. */
    bool is_own = pid == process->identity->pid;
    if (event->kind == WIRE_EXEC || event->kind == WIRE_SPAWNED) {
        expect(processes, process, event);
        heirs_note_command(process);
        process->ending = is_own ? ENDING_EXEC : process->ending;
    } else if (event->kind == WIRE_EXEC_FAILED) {
        arrivals_cancel(processes->arrivals, pid);
        if (is_own) {
            process->ending = ENDING_RUNNING;
            process->identity->has_said_exit = false;
            process->scan_notes->end_scan = WIRE_SCAN_AT_MARK;
        }
    } else if (event->kind == WIRE_FORK && event->argument[1]) {
        scan_notes_fork_done(process, event->argument[0]);
    } else if (event->kind == WIRE_FORK) {
        scan_notes_fork(process, event->argument[0]);
        heirs_fork_begins(process, event->argument[0]);
    } else if (event->kind == WIRE_DETACHED && is_own) {
        heirs_note_new_session(process);
    } else if (event->kind == WIRE_REAPED) {
        struct identity *child = g_hash_table_lookup(processes->by_pid, KEY(pid));
        if (child && process->kin)
            child->was_waited_for = true;
        processes_reaped(processes, pid, (int)event->argument[1]);
    } else if (event->kind == WIRE_EXIT && is_own) {
        process->ending = event->argument[2] ? ENDING_EXIT : ENDING_IMMEDIATE_EXIT;
        process->status = (int)(event->argument[1] & 0xff);
        process->identity->has_said_exit = true;
    }
}

void processes_reaped(struct processes *processes, pid_t pid, int wait_status)
{
    struct identity *identity = g_hash_table_lookup(processes->by_pid, KEY(pid));
    if (identity)
        process_reaped(processes->run, identity, wait_status);
    arrivals_reaped(processes->arrivals, pid, wait_status);
}

void processes_pid_ended(struct processes *processes, pid_t pid)
{
    end(processes, g_hash_table_lookup(processes->by_pid, KEY(pid)));
    arrivals_pid_ended(processes->arrivals, pid);
}

void processes_all_ended(struct processes *processes)
{
    for (guint i = 0; i < processes->live->len; i++)
        end(processes, ((struct process *)processes->live->pdata[i])->identity);
}

struct process *processes_take_ended(struct processes *processes)
{
    for (guint i = processes->live->len; processes->ended_count && i-- > 0;) {
        const struct process *process = processes->live->pdata[i];
        if (process->identity->has_ended) {
            processes->ended_count--;
            return g_ptr_array_steal_index(processes->live, i);
        }
    }
    return NULL;
}

void processes_tick(struct processes *processes, bool writes_totals)
{

    struct snapshot tick = {.kind = SNAPSHOT_TICK,
                            .time_ns = processes->run->clock.now_ns,
                            .writes_totals = writes_totals};
    for (guint i = 0; i < processes->live->len; i++) {
        struct process *process = processes->live->pdata[i];
        /* Pages come and go without any event. */
        process->awaits_tick |= resident_measure(process->resident);
        if (process->awaits_tick || (writes_totals && process->awaits_totals))
            process_snapshot(process, tick);
    }
}

static bool are_others_stored(const struct processes *processes, const struct process *skipped)
{
    for (guint i = 0; i < processes->live->len; i++) {
        const struct process *process = processes->live->pdata[i];
        if (process != skipped && (process->awaits_tick || process->awaits_totals))
            return false;
    }
    return true;
}

void processes_store_before_end(struct processes *processes, struct process *ending)
{
    enum { ROWS_WORTH_A_HEAD_START = 1000 };
    struct run *run = processes->run;
    if (ending->blocks->sites.for_row->len < ROWS_WORTH_A_HEAD_START)
        return;
    process_snapshot(ending, (struct snapshot){.kind = SNAPSHOT_TICK,
                                               .time_ns = run->clock.now_ns,
                                               .writes_totals = true});
    /* A commit must not show another process's snapshots without its totals. */
    if (are_others_stored(processes, ending))
        run_commit_soon(run);
    else
        symbols_store(run->symbols, false);
}

void processes_mark(struct processes *processes, struct collector_mark mark)
{
    struct run *run = processes->run;
    struct snapshot snapshot = {.kind = mark.is_cycle ? SNAPSHOT_CYCLE : SNAPSHOT_MARK,
                                .time_ns = run->clock.now_ns,
                                .name = run_text(run, mark.name),
                                .writes_totals = true};
    for (guint i = 0; i < processes->live->len; i++) {
        struct process *process = processes->live->pdata[i];
        process_snapshot(process, snapshot);
        if (!mark.scans)
            scan_requests_add_own(process, run->options.scan == COLLECTOR_SCAN_MARKS
                                               ? WIRE_SCAN_AT_MARK
                                               : WIRE_GLANCE_AT_MARK);
    }
    if (mark.scans && !(processes->ask_for_scan && processes->ask_for_scan(processes->context)))
        for (guint i = 0; i < processes->live->len; i++)
            scan_requests_order(processes->live->pdata[i]);
}
