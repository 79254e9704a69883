/* How processes end, as far as they and their parents can tell. */
#include "recorder/hooks/blocks.h"
#include "recorder/send.h"

EXPORTED void _exit(int status)
{
    next_resolve();
    scan_before_end(HOOK_FRAME, NULL, 0);
    send_words(WIRE_EXIT, (uint64_t)getpid(), (uint64_t)status & 0xff, false);
    next._exit(status);
    __builtin_unreachable();
}

EXPORTED __typeof__(_Exit) _Exit __attribute__((alias("_exit"), noreturn));

EXPORTED void quick_exit(int status)
{
    next_resolve();
    send_words(WIRE_EXIT, (uint64_t)getpid(), (uint64_t)status & 0xff, false);
    next.quick_exit(status);
    __builtin_unreachable();
}

EXPORTED pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    int own_status = 0;
    status = status ?: &own_status;
    next_resolve();
    pid_t child = next.wait4(pid, status, options, usage);
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
        send_words(WIRE_REAPED, (uint64_t)child, (uint64_t)*status, 0);
    return child;
}

EXPORTED pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

EXPORTED pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait4(pid, status, options, NULL);
}

EXPORTED pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

EXPORTED int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    next_resolve();
    int result = next.waitid(type, id, info, options);
    if (result != 0 || !info || !info->si_pid)
        return result;
    if (info->si_code == CLD_EXITED)
        send_words(WIRE_REAPED, (uint64_t)info->si_pid, W_EXITCODE(info->si_status, 0), 0);
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        send_words(WIRE_REAPED, (uint64_t)info->si_pid, W_EXITCODE(0, info->si_status), 0);
    return result;
}
