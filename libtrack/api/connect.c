/* Finds the recorder of this process, or has one started for TRACK_OUTPUT. */
#include "api/events.h"
#include "api/loader.h"
#include "api/start.h"

#include <errno.h>
#include <stdlib.h>

/* Starts as "maybe", so that an annotation that runs before any constructor still looks. */
int track_may_record_ = 1;

static const struct wire_recorder *recorder;
static bool has_searched;

static const struct wire_recorder *connect_through(wire_recorder_entry *entry)
{
    const struct wire_recorder *found = entry ? entry() : NULL;
    if (found)
        __atomic_store_n(&recorder, found, __ATOMIC_RELEASE);
    return found;
}

static wire_recorder_entry *find_entry(void)
{
    /* The loader may allocate, and the program's allocator may be annotated. */
    static __thread volatile bool is_looking;
    if (!getenv(WIRE_COLLECTOR_VARIABLE) || is_looking)
        return NULL;
    is_looking = true;
    wire_recorder_entry *entry = trk_find_recorder();
    is_looking = false;
    return entry;
}

const struct wire_recorder *trk_recorder(void)
{
    const struct wire_recorder *found = __atomic_load_n(&recorder, __ATOMIC_ACQUIRE);
    if (found || __atomic_load_n(&has_searched, __ATOMIC_RELAXED))
        return found;
    int saved_errno = errno;
    found = connect_through(find_entry());
    errno = saved_errno;
    return found;
}

static void connect_at_load(void)
{
    int saved_errno = errno;
    trk_restore_name();
    wire_recorder_entry *entry = find_entry();
    if (!connect_through(entry ? entry : trk_start_recording()))
        __atomic_store_n(&track_may_record_, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&has_searched, true, __ATOMIC_RELAXED);
    errno = saved_errno;
}

/* Ahead of every priority that a program may give its own constructors, which start at 101. */
__attribute__((section(".init_array.00100"), used)) static void (*at_load)(void) = connect_at_load;
