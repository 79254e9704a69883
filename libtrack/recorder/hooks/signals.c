/* The calls by which a program sets and reads signal actions. See fatal_signals.h. */
#include "recorder/fatal_signals.h"
#include "recorder/hooks/next.h"

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    next_resolve();
    int result = next.sigaction(number, action, old);
    if (result == 0 && old)
        fatal_signals_hide_action(number, old);
    if (result == 0 && action)
        fatal_signals_changed(number);
    return result;
}

static sighandler_t after_setting(int number, sighandler_t replaced)
{
    struct sigaction old = {.sa_handler = replaced};
    if (replaced != SIG_ERR) {
        fatal_signals_hide_action(number, &old);
        fatal_signals_changed(number);
    }
    return old.sa_handler;
}

#define DEFINE_SETTER(name, performed_by)                                 \
    EXPORTED sighandler_t name(int number, sighandler_t handler);         \
    sighandler_t name(int number, sighandler_t handler)                   \
    {                                                                     \
        next_resolve();                                                   \
        return after_setting(number, next.performed_by(number, handler)); \
    }

DEFINE_SETTER(signal, signal)
DEFINE_SETTER(bsd_signal, signal)
DEFINE_SETTER(ssignal, signal)
DEFINE_SETTER(sysv_signal, sysv_signal)
DEFINE_SETTER(__sysv_signal, sysv_signal)
DEFINE_SETTER(sigset, sigset)

EXPORTED int sigaltstack(const stack_t *stack, stack_t *old)
{
    next_resolve();
    int result = next.sigaltstack(stack, old);
    if (result == 0 && old)
        fatal_signals_hide_stack(old);
    return result;
}
