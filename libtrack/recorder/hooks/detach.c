/* A process that starts a session of its own is a daemon, which may take over from its parent. */
#include "recorder/hooks/blocks.h"
#include "recorder/send.h"

EXPORTED pid_t setsid(void)
{
    next_resolve();
    pid_t leader = next.setsid();
    if (leader > 0)
        send_words(WIRE_DETACHED, (uint64_t)getpid(), 0, 0);
    return leader;
}

/* It ends the parent by a call that we cannot hook, and returns there only if it fails. */
EXPORTED int daemon(int keeps_folder, int keeps_streams)
{
    next_resolve();
    pid_t parent = getpid();
    scan_before_end(HOOK_FRAME, NULL, 0);
    send_words(WIRE_EXIT, (uint64_t)parent, 0, false);
    int result = next.daemon(keeps_folder, keeps_streams);
    if (result == 0)
        send_words(WIRE_DETACHED, (uint64_t)getpid(), 0, 0);
    else if (getpid() == parent)
        send_words(WIRE_EXEC_FAILED, (uint64_t)parent, 0, 0);
    return result;
}
