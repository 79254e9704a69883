/* Joins the run, joins it again in a forked child, and reports the exit. */
#include "recorder/session.h"

#include "recorder/attach/attachment.h"
#include "recorder/fatal_signals.h"
#include "recorder/glances.h"
#include "recorder/hooks/next.h"
#include "recorder/leak_hooks.h"
#include "recorder/probes/probes.h"
#include "recorder/room.h"
#include "recorder/scan.h"
#include "recorder/send.h"
#include "recorder/stacks/modules.h"
#include "recorder/stale_pointers.h"
#include "wire/command.h"
#include "wire/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum state { STATE_NEW, STATE_STARTING, STATE_RECORDING, STATE_OFF };

extern void *__libc_stack_end;

static _Atomic uint64_t no_generation;
static _Atomic uint64_t last_generation;
static _Atomic enum state state;
static _Atomic uint64_t last_fork;
static THREAD_LOCAL uint64_t own_fork;
static bool constructed;

struct session session = {.generation = &no_generation};

void session_stop(void)
{
    state = STATE_OFF;
    *session.generation = 0;
    /* Hooks that no collector has taken out, as in a forked child, should cost little. */
    if (session.is_attached) {
        next.passes_through = true;
        heap_pages.is_kept = false;
    }
}

void session_forget_code(void)
{
    if (state == STATE_RECORDING && !session_has_detached())
        *session.generation = ++last_generation;
}

bool session_has_collector(void)
{
    session_ready();
    return arena.collector_id && arena_has_collector();
}

/* Fills the lane's second text, and uses the first as scratch. No secret leaves the process. */
static void read_command(struct lane *lane)
{
    char *words = lane->text[0];
    int file = system_open("/proc/self/cmdline", O_RDONLY);
    long length = file < 0 ? 0 : syscall(SYS_read, file, words, sizeof lane->text[0] - 1);
    if (file >= 0)
        system_close(file);
    struct wire_command command = {words, length > 0 ? (size_t)length : 0,
                                   (const char *)getauxval(AT_EXECFN) ?: "",
                                   arena.settings.keeps_arguments};
    words[command.bytes] = '\0';
    wire_command_write(&command, lane->text[1], sizeof lane->text[1]);
}

/* An allocation can come before the C library has set `environ`. */
static char **environment(void)
{
    char **arguments = (char **)__libc_stack_end + 1;
    return environ ?: arguments + *(long *)__libc_stack_end + 1;
}

static void describe_heap(struct lane *lane)
{
    if (next.blindness && !next.command_is_gate)
        lane_send(lane, WIRE_GAP, 0, &(struct wire_call){.argument = {next.blindness}});
    scan_introduce(lane);
}

/* Names this image to the collector. A forked child runs what its parent ran. */
static bool introduce(uint32_t forked_from)
{
    if (!arena_shares_pid_namespace()) {
        arena_report_miss(WIRE_MISS_PID_NAMESPACE);
        return false;
    }
    session.pid = getpid();
    session.has_allocated = false;
    session.joins++;
    session.process = atomic_fetch_add(&arena.shared->last_process, 1) + 1;
    struct lane *lane = lane_open();
    if (!lane)
        return false;
    struct wire_call call = {
        .argument = {(uint64_t)session.pid, (uint64_t)getppid(), forked_from, own_fork}};
    if (!forked_from) {
        read_command(lane);
        system_read_link("/proc/self/exe", lane->text[0], sizeof lane->text[0]);
        call.text[0] = lane->text[0];
        call.text[1] = lane->text[1];
    }
    lane_send(lane, WIRE_PROCESS, 0, &call);
    lane_name_thread(lane);
    lane_note_memory(lane, next.own_code.start, next.own_code.bytes, WIRE_USED_BY_RECORDER);
    if (forked_from || next.blindness != WIRE_GAP_OWN_MALLOC)
        describe_heap(lane);
    own_fork = 0;
    return true;
}

static bool map_generation(void)
{
    if (session.generation != &no_generation)
        return true;
    void *page = room_map_lasting(sizeof *session.generation);
    if (!page)
        return false;
    syscall(SYS_madvise, page, sizeof *session.generation, MADV_WIPEONFORK);
    session.generation = page;
    return true;
}

static bool join(void)
{
    const char *address = wire_environment_get(environment(), WIRE_COLLECTOR_VARIABLE);
    if (!address || !arena_attach(address, -1) || !map_generation())
        return false;
    /* Before the first block, so that no signal finds one unguarded. */
    if (scan_is_wanted())
        fatal_signals_start();
    return introduce(0);
}

static bool join_as_child(void)
{
    lanes_disown();
    modules_forget();
    return introduce(session.process);
}

static bool start(enum state from, bool (*how)(void))
{
    if (!atomic_compare_exchange_strong(&state, &from, STATE_STARTING))
        return false;
    int saved_errno = errno;
    *session.generation = 0;
    state = how() ? STATE_RECORDING : STATE_OFF;
    session_forget_code();
    errno = saved_errno;
    return state == STATE_RECORDING;
}

/* Only afterwards is it known whether a malloc of the program's own leaves us blind. */
static void hook_functions(void)
{
    bool has_own_malloc = next.blindness == WIRE_GAP_OWN_MALLOC;
    probes_start();
    struct lane *lane = has_own_malloc ? lane_enter(__builtin_frame_address(0)) : NULL;
    if (!lane)
        return;
    int saved_errno = errno;
    if (scan_is_wanted())
        fatal_signals_start();
    describe_heap(lane);
    lane_leave(lane);
    errno = saved_errno;
}

bool session_ready(void)
{
    if (state == STATE_NEW) {
        next_resolve();
        /* A sanitizer allocates while it sets up the very functions that we would call. */
        if (constructed || next.blindness != WIRE_GAP_SANITIZER)
            if (start(STATE_NEW, join))
                hook_functions();
    } else if (state == STATE_RECORDING && session_has_detached()) {
        session_stop();
    } else if (state == STATE_RECORDING && *session.generation == 0 && getpid() != session.pid) {
        start(STATE_RECORDING, join_as_child);
    }
    return state == STATE_RECORDING;
}

void session_begin_attaching(void)
{
    session.is_attached = true;
    session_stop();
    lanes_drop_rings();
    modules_forget();
}

static bool join_attached(void)
{
    next.passes_through = false;
    return map_generation() && introduce(0);
}

bool session_join_attached(void)
{
    session.is_joining = true;
    libraries_wake(); /* first, so that all copies begin to be heard at one moment */
    bool has_joined = start(STATE_OFF, join_attached);
    session.is_joining = false;
    return has_joined;
}

bool session_ready_after_start_up(void)
{
    constructed = true;
    return session_ready();
}

static void before_fork(void)
{
    own_fork = ++last_fork;
    send_words(WIRE_FORK, own_fork, false, 0);
}

static void after_fork_in_parent(void)
{
    send_words(WIRE_FORK, own_fork, true, 0);
    own_fork = 0;
}

static void after_fork_in_child(void)
{
    if (getpid() != session.pid)
        start(STATE_RECORDING, join_as_child);
}

/* Registered before the C library registers the destructors, so it runs after them. */
void session_at_exit(int status, void *unused)
{
    (void)unused;
    probes_finish();
    leak_hooks_before_check();
    send_words(WIRE_EXIT, (uint64_t)getpid(), (uint64_t)status & 0xff, true);
    scan_after_teardown();
}

static void after_quick_exit_handlers(void)
{
    scan_before_end(NULL, NULL, 0);
}

/* Python without its global lock refuses to start with the switch that we give to any program. */
static void spare_free_threaded_python(void)
{
    char *allocator = (char *)wire_environment_get(environment(), "PYTHONMALLOC");
    if (allocator && strcmp(allocator, "malloc") == 0 &&
        first_definition("_Py_DecRefShared").function)
        *allocator = '\0';
}

/* It runs before all others, which may already call an allocator that has to be patched. */
__attribute__((constructor)) static void construct(void)
{
    bool is_recording = session_ready_after_start_up();
    spare_free_threaded_python();
    if (!is_recording)
        return;
    modules_announce_own();
    leak_hooks_start(wire_environment_get(environment(), "LSAN_OPTIONS"));
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    on_exit(session_at_exit, NULL);
    at_quick_exit(after_quick_exit_handlers);
    glance_before_teardown();
}
