/* A process that starts a session of its own is a daemon, which may take over from its parent. */
#include "recorder/hooks/next.h"
#include "recorder/send.h"

EXPORTED pid_t setsid(void)
{
    next_resolve();
    pid_t leader = next.setsid();
    if (leader > 0)
        send_words(WIRE_DETACHED, (uint64_t)getpid(), 0, 0);
    return leader;
}

EXPORTED int daemon(int keeps_folder, int keeps_streams)
{
    next_resolve();
    int result = next.daemon(keeps_folder, keeps_streams);
    if (result == 0)
        send_words(WIRE_DETACHED, (uint64_t)getpid(), 0, 0);
    return result;
}
