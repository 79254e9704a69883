/* Notices when the program changes its own limit on address space. */
#include "recorder/hooks/next.h"
#include "recorder/room.h"

static int noting(int result, __rlimit_resource_t resource)
{
    if (result == 0 && resource == RLIMIT_AS)
        room_read_limit();
    return result;
}

EXPORTED int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
    next_resolve();
    return noting(next.setrlimit(resource, limit), resource);
}

EXPORTED int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *limit,
                     struct rlimit *old)
{
    next_resolve();
    return noting(next.prlimit(pid, resource, limit, old), resource);
}

EXPORTED __typeof__(setrlimit) setrlimit_wide __asm__("setrlimit64")
    __attribute__((alias("setrlimit"), leaf, nothrow));
EXPORTED __typeof__(prlimit) prlimit_wide __asm__("prlimit64")
    __attribute__((alias("prlimit"), leaf, nothrow));
