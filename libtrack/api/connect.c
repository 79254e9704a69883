/* Finds the recorder of this process, once. */
#include "api/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Starts as "maybe", so that an annotation that runs before any constructor still looks. */
int track_may_record_ = 1;

static const struct wire_recorder *recorder;

static const struct wire_recorder *look_up(void)
{
    if (!getenv(WIRE_COLLECTOR_VARIABLE))
        return NULL;
    wire_recorder_entry *entry = (wire_recorder_entry *)dlsym(RTLD_DEFAULT, WIRE_RECORDER_SYMBOL);
    if (!entry)
        dlerror();
    return entry ? entry() : NULL;
}

const struct wire_recorder *trk_recorder(void)
{
    const struct wire_recorder *found = __atomic_load_n(&recorder, __ATOMIC_ACQUIRE);
    if (found || !may_record())
        return found;
    int saved_errno = errno;
    found = look_up();
    errno = saved_errno;
    if (found)
        __atomic_store_n(&recorder, found, __ATOMIC_RELEASE);
    else
        __atomic_store_n(&track_may_record_, 0, __ATOMIC_RELAXED);
    return found;
}

__attribute__((constructor(101))) static void connect_early(void)
{
    trk_recorder();
}
