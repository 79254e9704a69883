/* Finds the recorder of this process, or has one started for TRACK_OUTPUT. */
#include "api/events.h"
#include "api/loader.h"
#include "api/start.h"

#include <errno.h>
#include <stdlib.h>

enum { NO = 0, MAYBE = 1, YES = 2 };

/*
 * Starts as MAYBE, so that an annotation that runs before any constructor still looks. Copies of
 * the library in one process may share it, whatever their releases, so its values are fixed.
 */
int track_may_record_ = MAYBE;

const struct wire_recorder *trk_found_recorder;
static bool has_searched;

__attribute__((visibility("hidden"), used)) wire_library_switch trk_switch;

void trk_switch(const struct wire_recorder *recorder)
{
    if (recorder)
        __atomic_store_n(&trk_found_recorder, recorder, __ATOMIC_RELEASE);
    __atomic_store_n(&track_may_record_, recorder ? YES : NO, __ATOMIC_RELAXED);
}

/* A note is found even in a stripped program that exports nothing. */
_Static_assert(sizeof WIRE_NOTE_OWNER == 9 && WIRE_NOTE_SWITCH == 1, "as in the note's header");
__asm__(".pushsection .note.libtrack, \"a\", %note\n"
        ".balign 4\n"
        ".long 9, 4, 1\n"
        ".asciz \"" WIRE_NOTE_OWNER "\"\n"
        ".balign 4\n"
        ".long trk_switch - .\n"
        ".popsection");

static const struct wire_recorder *connect_through(wire_recorder_entry *entry)
{
    const struct wire_recorder *found = entry ? entry() : NULL;
    if (found)
        trk_switch(found);
    return found;
}

static wire_recorder_entry *find_entry(void)
{
    /* The loader may allocate, and the program's allocator may be annotated. */
    static __thread volatile bool is_looking;
    bool is_known = __atomic_load_n(&track_may_record_, __ATOMIC_RELAXED) == YES;
    if (is_looking || !(is_known || getenv(WIRE_COLLECTOR_VARIABLE) || trk_has_recorder()))
        return NULL;
    is_looking = true;
    wire_recorder_entry *entry = trk_find_recorder();
    is_looking = false;
    return entry;
}

const struct wire_recorder *trk_seek_recorder(void)
{
    if (__atomic_load_n(&has_searched, __ATOMIC_RELAXED))
        return NULL;
    int saved_errno = errno;
    const struct wire_recorder *found = connect_through(find_entry());
    errno = saved_errno;
    return found;
}

static void connect_at_load(void)
{
    int saved_errno = errno;
    trk_restore_name();
    wire_recorder_entry *entry = find_entry();
    if (!connect_through(entry ? entry : trk_start_recording()))
        __atomic_compare_exchange_n(&track_may_record_, &(int){MAYBE}, NO, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    __atomic_store_n(&has_searched, true, __ATOMIC_RELAXED);
    errno = saved_errno;
}

/* Ahead of every priority that a program may give its own constructors, which start at 101. */
__attribute__((section(".init_array.00100"), used)) static void (*at_load)(void) = connect_at_load;
