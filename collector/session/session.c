/* The main loop, and the question of when a run is over. */
#include "session/session.h"

#include "attach/attach.h"
#include "base/text.h"
#include "base/thread.h"
#include "blocks/scan_notes.h"
#include "probes/probes.h"
#include "processes/arrivals.h"
#include "processes/desktop_bus.h"
#include "processes/heirs.h"
#include "processes/scan_requests.h"
#include "session/marks.h"
#include "session/pace.h"
#include "session/watch.h"
#include "store/store.h"
#include "transport/transport.h"

#include <poll.h>
#include <signal.h>

#define SILENT_WAIT_NS ((int64_t)2000000000)

enum { QUEUED_WRITE_NS = 800 }; /* about what the writing thread will spend on it */

struct session {
    struct record *record;
    struct arena *arena;
    struct run *run;
    struct processes *processes;
    struct transport *transport;
    struct marks *marks;
    struct attachment *attachment; /* or NULL */
    struct watch watch;
    struct pace pace;
    GArray *ends; /* struct watched_end */
    sigset_t mask_for_naps;
    int channel;              /* -1 without a supervisor */
    int64_t program_ended_ns; /* -1 until then */
    int64_t last_awaited_ns;  /* when the run last had more than the desktop's bus */
    bool has_status, is_told_to_finish, has_said_waiting;
};

static bool start_probes(struct session *session, GError **error)
{
    struct probes *probes = session->run->probes = probes_new(session->run, error);
    struct arena *arena = session->arena;
    if (!probes)
        return false;
    arena->shared->settings.probe_board = arena->settings.probe_board =
        (uint64_t)probes_board_file(probes);
    arena->shared->settings.has_probes = arena->settings.has_probes =
        session->run->options.probes != NULL;
    return true;
}

static void wake(G_GNUC_UNUSED int number) {}

/* A process that waits for its scan cuts a nap short. The signal can interrupt nothing else. */
static void listen_for_wake_signal(struct session *session)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WIRE_WAKE_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &only, &session->mask_for_naps);
    sigdelset(&session->mask_for_naps, WIRE_WAKE_SIGNAL);
    signal(WIRE_WAKE_SIGNAL, wake);
}

struct session *session_new(const struct collector_options *options, const char *command,
                            GError **error)
{
    struct session *session = g_new0(struct session, 1);
    listen_for_wake_signal(session);
    session->record = options->provenance
                          ? store_create_in_series(options->output, options->provenance, error)
                          : store_create(options->output, error);
    session->arena = session->record ? arena_new(options, error) : NULL;
    if (!session->arena) {
        session_close(session);
        return NULL;
    }
    store_use_thread(session->record, thread_start_helper);
    session->run = run_new(session->record, options, command);
    if (!start_probes(session, error)) {
        session_close(session);
        return NULL;
    }
    clock_set(&session->run->clock,
              wire_stamp(session->arena->shared, session->arena->settings.uses_tsc),
              wire_monotonic_ns());
    return session;
}

/* Memory is freed only for a leak checker: the process is about to end, and a user is waiting. */
void session_close(struct session *session)
{
    g_clear_pointer(&session->arena, arena_free);
    g_clear_pointer(&session->record, record_close);
#ifdef TRACK_SANITIZED
    if (session->run)
        probes_free(session->run->probes);
    g_clear_pointer(&session->run, run_free);
    g_free(session);
#endif
}

const char *session_address(const struct session *session)
{
    return session->arena->address;
}

static void listen_to_supervisor(struct session *session)
{
    struct message message;
    while (session->channel >= 0 && channel_receive(session->channel, &message, false)) {
        if (message.kind == MESSAGE_ENDED) {
            session->has_status = true;
            struct watched_end end = {session->run->pid, message.number};
            g_array_append_val(session->ends, end);
        } else if (message.kind == MESSAGE_FINISH) {
            session->is_told_to_finish = true;
        } else {
            session->channel = -1;
            watch_add(&session->watch, session->run->pid);
        }
    }
}

static void finish_ended_processes(struct session *session)
{
    for (struct process *process; (process = processes_take_ended(session->processes));) {
        transport_release(session->transport, process->identity->token);
        heirs_finish(session->processes->heirs, process);
    }
}

static void note_endings(struct session *session)
{
    struct processes *processes = session->processes;
    pid_t program = session->run->pid;
    bool awaits_status =
        session->channel >= 0 && !session->has_status && !session->run->options.attaches;
    for (guint i = 0; i < session->ends->len; i++) {
        struct watched_end end = g_array_index(session->ends, struct watched_end, i);
        if (end.pid == program && awaits_status)
            continue;
        if (end.wait_status >= 0)
            processes_reaped(processes, end.pid, end.wait_status);
        processes_pid_ended(processes, end.pid);
        if (end.pid == program && session->program_ended_ns < 0)
            session->program_ended_ns = session->run->clock.now_ns;
    }
    g_array_set_size(session->ends, 0);
    finish_ended_processes(session);
}

static void catch_up(void *transport)
{
    transport_round(transport);
}

/* An end is learned before the round and acted on after it, so no event is left behind. */
static double take_round(struct session *session)
{
    watch_take_ended(&session->watch, session->ends);
    listen_to_supervisor(session);
    double fullness = transport_round(session->transport);
    scan_requests_serve(&(struct scan_service){session->processes, session->arena->shared, catch_up,
                                               session->transport});
    note_endings(session);
    GArray *pids = session->processes->pids_to_watch;
    for (guint i = 0; i < pids->len; i++)
        watch_add(&session->watch, g_array_index(pids, pid_t, i));
    g_array_set_size(pids, 0);
    return fullness;
}

/* False once the record cannot be written. */
static bool tick_if_due(struct session *session)
{
    int64_t now = session->run->clock.now_ns;
    if (now < session->pace.next_tick_ns)
        return true;
    struct record *record = session->record;
    int64_t writes = store_count_writes(record);
    uint64_t started = wire_monotonic_ns();
    bool commits = now >= session->pace.next_commit_ns;
    processes_tick(session->processes, commits);
    if (commits)
        run_commit_soon(session->run);
    int64_t cost_ns = (int64_t)(wire_monotonic_ns() - started) +
                      (store_count_writes(record) - writes) * QUEUED_WRITE_NS;
    pace_ticked(&session->pace, now, cost_ns, commits);
    return record_check(record, NULL);
}

/* A dying process lets go of the shared memory a moment before its status can be had. */
static void await_statuses(struct session *session)
{
    enum { PATIENCE_NS = 2000000, MOST_ROUNDS = 25 };
    for (int i = 0; i < MOST_ROUNDS && session->processes->live->len; i++) {
        struct pollfd ended = {session->watch.file, POLLIN, 0};
        ppoll(&ended, 1, &(struct timespec){.tv_nsec = PATIENCE_NS}, NULL);
        take_round(session);
    }
}

/* Nobody is attached in the middle of an exec, but its announcement is in a ring by then. */
static bool has_run_ended(struct session *session)
{
    const struct arrivals *arrivals = session->processes->arrivals;
    bool may_have_ended = session->program_ended_ns >= 0 || session->channel < 0;
    if (!may_have_ended || arrivals_are_due(arrivals) || !arena_lock_if_unused(session->arena))
        return false;
    take_round(session);
    if (arrivals_are_due(arrivals)) {
        arena_unlock(session->arena);
        return false;
    }
    await_statuses(session);
    processes_all_ended(session->processes);
    return true;
}

static void say_if_waiting(struct session *session)
{
    const GPtrArray *live = session->processes->live;
    if (session->has_said_waiting || session->program_ended_ns < 0 || live->len == 0 ||
        session->run->clock.now_ns < session->program_ended_ns + SILENT_WAIT_NS)
        return;
    const struct process *oldest = live->pdata[0];
    channel_send(session->channel, MESSAGE_WAITING, (int)live->len, 0, oldest->identity->command);
    session->has_said_waiting = true;
}

static bool has_waited_enough(const struct session *session)
{
    const struct run *run = session->run;
    return run->options.limits_wait && session->program_ended_ns >= 0 &&
           run->clock.now_ns - session->program_ended_ns >= run->options.wait_ns;
}

/* The pause is for a daemon's child that has yet to introduce itself. */
static bool is_only_the_bus_left(struct session *session)
{
    enum { PAUSE_NS = 500000000 };
    int64_t now = session->run->clock.now_ns;
    if (session->program_ended_ns < 0 || !desktop_bus_is_all_of(session->processes->live) ||
        arrivals_are_due(session->processes->arrivals))
        session->last_awaited_ns = now;
    return now - session->last_awaited_ns >= PAUSE_NS;
}

/* They may fork meanwhile. Any that is still missed after that gets a gap. */
static void scan_leftovers(struct session *session)
{
    enum { MOST_ROUNDS = 8 };
    const GPtrArray *live = session->processes->live;
    for (int i = 0; i < MOST_ROUNDS && scan_requests_add_last(live); i++)
        take_round(session);
    for (guint i = 0; i < live->len; i++) {
        const struct process *process = live->pdata[i];
        run_note(session->run, process->id, "%s was still running, and %s",
                 process->identity->command,
                 process->identity->is_of_desktop_bus ? "was left to the desktop"
                                                      : "was judged as it was");
    }
}

static void nap(const struct session *session, int64_t ns)
{
    struct pollfd news[] = {{session->watch.file, POLLIN, 0}, {session->channel, POLLIN, 0}};
    if (ns)
        ppoll(news, G_N_ELEMENTS(news), &(struct timespec){.tv_nsec = ns}, &session->mask_for_naps);
}

static void abandon_damaged_arena(struct session *session)
{
    const GPtrArray *live = session->processes->live;
    for (guint i = 0; i < live->len; i++)
        process_lose_events(live->pdata[i]);
    run_gap(session->run, 0, "recording stopped early: libtrack's shared memory was damaged");
}

static void serve_visit(void *session)
{
    take_round(session);
}

static bool ask_for_scan(void *attachment)
{
    return attachment_ask_for_scan(attachment);
}

static bool attach(struct session *session, const char *recorder, GError **error)
{
    struct probes *probes = session->run->probes;
    struct errand errand = {.recorder = recorder,
                            .address = session->arena->address,
                            .arena_file = session->arena->file,
                            .board_file = probes ? probes_board_file(probes) : -1,
                            .serve = serve_visit,
                            .context = session};
    session->attachment = attachment_begin(session->run, errand, error);
    if (!session->attachment)
        return false;
    session->processes->ask_for_scan = ask_for_scan;
    session->processes->context = session->attachment;
    g_autofree char *children = attachment_note_children(session->attachment);
    run_commit(session->run, false);
    channel_send(session->channel, MESSAGE_ATTACHED, 0, 0, children);
    return true;
}

/* Its memory goes a moment before its end can be learned. If none comes, it was an exec. */
static void await_end_of_attached(struct session *session)
{
    await_statuses(session);
    const GPtrArray *live = session->processes->live;
    struct process *process = live->len ? live->pdata[0] : NULL;
    if (process && process->ending == ENDING_RUNNING &&
        attachment_runs_other_program(session->attachment))
        process->ending = ENDING_EXEC;
    processes_all_ended(session->processes);
}

static void scan_before_leaving(struct session *session)
{
    enum { NAP_NS = 1000000 };
    const GPtrArray *live = session->processes->live;
    for (guint i = 0; i < live->len; i++)
        ((struct process *)live->pdata[i])->scan_notes->is_left = true;
    processes_mark(session->processes, (struct collector_mark){"detach", .scans = true});
    for (; session->run->scan_requests.length; nap(session, NAP_NS))
        take_round(session);
}

/* It also ends if `track` is gone. */
static bool has_attachment_ended(struct session *session)
{
    bool is_there = attachment_is_there(session->attachment);
    if (is_there && session->channel >= 0 && !session->is_told_to_finish)
        return false;
    if (is_there)
        scan_before_leaving(session);
    if (!attachment_is_there(session->attachment))
        await_end_of_attached(session);
    return true;
}

static void detach(struct session *session)
{
    session->processes->ask_for_scan = NULL;
    /* Its copy lasts until the scan is over, and a thread must not wait for a ring meanwhile. */
    while (session->run->scan)
        nap(session, pace_nap(&session->pace, take_round(session)));
    attachment_end(g_steal_pointer(&session->attachment));
    if (arena_is_intact(session->arena))
        take_round(session);
}

static void collect(struct session *session)
{
    for (;;) {
        marks_listen(session->marks);
        double fullness = take_round(session);
        if (!arena_is_intact(session->arena)) {
            abandon_damaged_arena(session);
            return;
        }
        if (session->attachment ? has_attachment_ended(session) : has_run_ended(session))
            return;
        if (session->is_told_to_finish) {
            run_gap(session->run, 0, "track was interrupted while processes were still running");
            return;
        }
        if (has_waited_enough(session) || is_only_the_bus_left(session)) {
            scan_leftovers(session);
            return;
        }
        marks_set(session->marks);
        if (!tick_if_due(session))
            return;
        say_if_waiting(session);
        nap(session, pace_nap(&session->pace, fullness));
    }
}

static void report_misses(struct session *session)
{
    static const char *const misses[WIRE_MISS_KINDS] = {
        [WIRE_MISS_NO_RING] = "some threads were not recorded: there was no room for their event "
                              "buffers; try a smaller --ring-size",
        [WIRE_MISS_PID_NAMESPACE] = "processes in another pid namespace were not recorded",
    };
    for (int kind = 0; kind < WIRE_MISS_KINDS && arena_is_intact(session->arena); kind++)
        if (session->arena->shared->missed[kind])
            run_gap(session->run, 0, "%s", misses[kind]);
}

static void begin_collecting(struct session *session, const struct message *started, int channel)
{
    struct run *run = session->run;
    session->channel = channel;
    session->program_ended_ns = -1;
    session->ends = g_array_new(FALSE, FALSE, sizeof(struct watched_end));
    session->processes = processes_new(run);
    session->transport = transport_new(session->arena, session->processes);
    session->marks = marks_open(session->processes, store_path(session->record));
    watch_init(&session->watch);
    g_autofree char *path = text_escape_invalid(started->text);
    arrivals_expect(session->processes->arrivals,
                    (struct arrival){.pid = run->pid,
                                     .program = (enum wire_program)started->detail,
                                     .path = run_text(run, path)});
    pace_ticked(&session->pace, 0, 0, true);
}

static void end_collecting(struct session *session)
{
    marks_close(session->marks);
    report_misses(session);
    arena_resign(session->arena);
    arena_unlock(session->arena);
    watch_clear(&session->watch);
    transport_free(session->transport);
    arena_empty_rings(session->arena);
    processes_free(session->processes);
    g_array_unref(session->ends);
    if (session->run->options.probes)
        probes_finish(session->run->probes);
}

bool session_publish(struct session *session, pid_t program, GError **error)
{
    session->run->pid = program;
    run_commit(session->run, false);
    return store_publish(session->record, error);
}

void session_withdraw(struct session *session)
{
    store_withdraw(session->record);
}

enum session_result session_record(struct session *session, const struct message *started,
                                   const char *recorder, int channel, GError **error)
{
    begin_collecting(session, started, channel);
    if (session->run->options.attaches && !attach(session, recorder, error)) {
        end_collecting(session);
        session_withdraw(session);
        return SESSION_NO_RECORD;
    }
    store_settle(session->record);
    collect(session);
    if (session->attachment)
        detach(session);
    end_collecting(session);
    bool is_whole = run_commit(session->run, true);
    if (store_finish(session->record, error))
        return SESSION_RECORDED;
    return is_whole ? SESSION_LEFT_LOG : SESSION_CUT_SHORT;
}
