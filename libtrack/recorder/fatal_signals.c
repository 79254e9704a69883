/* The handler that stands in, and how it lets the signal kill the process after all. */
#include "recorder/fatal_signals.h"

#include "recorder/hooks/blocks.h"
#include "recorder/probes/heap_calls.h"
#include "recorder/room.h"

#include <ucontext.h>

/* Far more than ours needs, since the program's handlers with SA_ONSTACK run on it too. */
enum { SIGNAL_STACK_BYTES = 256 << 10 };

/* A debugger can withhold the signal, and the process then lives on. About a second. */
enum { MOST_NAPS_UNTIL_DEATH = 5000 };

THREAD_LOCAL struct reallocation reallocation;

static bool is_started;
static void *signal_stack;
static struct sigaction asked[NSIG]; /* for each signal whose handler is stand_in */

/* The process is named, since a forked child inherits this. */
static _Atomic pid_t dying_process, dying_thread;
static _Atomic bool is_being_scanned;

static void stand_in(int number, siginfo_t *info, void *context);

static bool is_fatal(int number)
{
    static const int others[] = {SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU,
                                 SIGCONT, SIGCHLD, SIGURG,  SIGWINCH};
    for (size_t i = 0; i < LENGTH_OF(others); i++)
        if (number == others[i])
            return false;
    return true;
}

/*
 * Two kinds of handler give way to the default action without a call that we see: one with
 * SA_RESETHAND, and any that abort() has called. So we stand in for those too.
 */
static bool needs_stand_in(int number, const struct sigaction *action)
{
    if (action->sa_handler == SIG_IGN || action->sa_sigaction == stand_in)
        return false;
    return action->sa_handler == SIG_DFL || action->sa_flags & SA_RESETHAND || number == SIGABRT;
}

static void guard(int number)
{
    struct sigaction current, replaced;
    if (!is_fatal(number) || next.sigaction(number, NULL, &current) != 0 ||
        !needs_stand_in(number, &current))
        return;
    struct sigaction ours = asked[number] = current;
    if (current.sa_handler == SIG_DFL) {
        ours.sa_flags = SA_ONSTACK | SA_RESTART;
        sigfillset(&ours.sa_mask);
    }
    ours.sa_flags |= SA_SIGINFO;
    ours.sa_sigaction = stand_in;
    /* Another thread may have set an action in between. */
    if (next.sigaction(number, &ours, &replaced) == 0 && replaced.sa_handler != current.sa_handler)
        next.sigaction(number, &replaced, NULL);
}

/* A vfork child has actions of its own, but shares `asked` with its parent. */
void fatal_signals_changed(int number)
{
    int saved_errno = errno;
    if (is_started && session_ready() && getpid() == session.pid)
        guard(number);
    errno = saved_errno;
}

void fatal_signals_hide_action(int number, struct sigaction *action)
{
    if (action->sa_sigaction == stand_in)
        *action = asked[number];
}

void fatal_signals_hide_stack(stack_t *stack)
{
    if (signal_stack && stack->ss_sp == signal_stack)
        *stack = (stack_t){.ss_flags = SS_DISABLE};
}

/* Without it, no handler could run once the main thread has overflowed its stack. */
static void provide_signal_stack(void)
{
    size_t guard_bytes = (size_t)getpagesize();
    stack_t own;
    if (syscall(SYS_sigaltstack, NULL, &own) != 0 || !(own.ss_flags & SS_DISABLE))
        return;
    char *start = room_map_lasting(guard_bytes + SIGNAL_STACK_BYTES);
    if (!start)
        return;
    syscall(SYS_mprotect, start, guard_bytes, PROT_NONE);
    signal_stack = start + guard_bytes;
    syscall(SYS_sigaltstack, &(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES},
            NULL);
}

void fatal_signals_start(void)
{
    int saved_errno = errno;
    is_started = true;
    provide_signal_stack();
    for (int number = 1; number < NSIG; number++)
        guard(number);
    errno = saved_errno;
}

void fatal_signals_let_finish(void)
{
    if (dying_process != session.pid || dying_thread == gettid())
        return;
    for (int naps = 0; naps < MOST_NAPS_UNTIL_DEATH; naps += !is_being_scanned)
        system_nap();
}

/* It stays pending while this handler runs. With its first details, a core file shows those. */
static void send_again(int number, siginfo_t *info)
{
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) != 0)
        syscall(SYS_tgkill, getpid(), gettid(), number);
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP || number == SIGSYS;
}

static bool was_raised(const siginfo_t *info)
{
    return info->si_code <= SI_USER && info->si_code != SI_TIMER && info->si_pid == getpid();
}

static bool can_defer(int number, const siginfo_t *info)
{
    bool is_inside = inside_allocator || heap_call_is_under_way();
    return reallocation.is_open && is_inside && !reallocation.deferred_signal &&
           !is_fault(number) && !was_raised(info);
}

void fatal_signals_take_deferred(void)
{
    uint64_t only = UINT64_C(1) << (reallocation.deferred_signal - 1);
    reallocation.deferred_signal = 0;
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &only, NULL, sizeof only);
}

static void scan_once(int number, const ucontext_t *context)
{
    if (!session_ready() || getpid() != session.pid)
        return;
    if (atomic_exchange(&dying_process, session.pid) == session.pid) {
        fatal_signals_let_finish();
        return;
    }
    dying_thread = gettid();
    is_being_scanned = true;
    scan_in_handler(WIRE_SCAN_BEFORE_END, number, context);
    is_being_scanned = false;
}

/* The signal strikes as the handler returns, so a core file has the registers that it first met. */
static void act_by_default(int number, siginfo_t *info, ucontext_t *context)
{
    struct sigaction current;
    /* Someone who went past our hooks took us for an earlier handler, and passes the signal on. */
    if (!is_fault(number) && next.sigaction(number, NULL, &current) == 0 &&
        current.sa_sigaction != stand_in && current.sa_handler != SIG_DFL)
        return;
    if (can_defer(number, info)) {
        reallocation.deferred_signal = (uint8_t)number;
        sigaddset(&context->uc_sigmask, number);
    } else {
        scan_once(number, context);
        next.sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        /* The mask to go back to blocks it if it came during sigsuspend or ppoll. */
        sigdelset(&context->uc_sigmask, number);
    }
    send_again(number, info);
}

/* Gives the program's handler, if there is one to call. */
static __attribute__((noinline)) __typeof__(stand_in) *prepare(int number, siginfo_t *info,
                                                               ucontext_t *context)
{
    int saved_errno = errno;
    const struct sigaction action = asked[number];
    if (action.sa_handler == SIG_DFL) {
        act_by_default(number, info, context);
    } else {
        if (number == SIGABRT && was_raised(info))
            scan_in_handler(WIRE_SCAN_BEFORE_ABORT, number, context);
        if (action.sa_flags & SA_RESETHAND) {
            fatal_signals_changed(number);
            asked[number].sa_flags = action.sa_flags;
        }
    }
    errno = saved_errno;
    return action.sa_sigaction;
}

/* Ends in a tail call, so that the program's handler finds no frame of ours on its stack. */
static void stand_in(int number, siginfo_t *info, void *context)
{
    __typeof__(stand_in) *handler = prepare(number, info, context);
    if (handler)
        handler(number, info, context);
}
