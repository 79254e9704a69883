/*
 * The errands of a borrowed thread. It has the loader's lock, a stack of its own, and signals
 * blocked. It must not call nanosleep, which would make the kernel forget how to resume the
 * program's own sleep.
 */
#include "recorder/attach/attachment.h"

#include "recorder/copy.h"
#include "recorder/hooks/next.h"
#include "recorder/probes/entry.h"
#include "recorder/probes/probes.h"
#include "recorder/scan.h"
#include "recorder/send.h"
#include "recorder/stacks/modules.h"

#include <string.h>

EXPORTED void track_visit(struct wire_visit *visit);

struct wire_attachment track_attachment;
THREAD_LOCAL bool is_visiting;

static bool awaits_plans;

__attribute__((constructor)) static void describe_release(void)
{
    _Static_assert(sizeof TRACK_VERSION_TEXT <= sizeof track_attachment.version, "it must fit");
    memcpy(track_attachment.version, TRACK_VERSION_TEXT, sizeof TRACK_VERSION_TEXT);
    track_attachment.bytes = sizeof track_attachment;
    track_attachment.wrapped_return = (uintptr_t)probe_returned;
    next_resolve();
    track_attachment.came_at_start = next.blindness != WIRE_GAP_LOADED_LATE || session_ready();
}

static bool reach_collector(struct wire_visit *visit)
{
    int files[DOOR_FILES] = {-1, -1};
    if (visit->uses_door)
        door_receive(visit, files);
    bool is_reached = arena_attach((const char *)visit->address, files[DOOR_ARENA]);
    if (is_reached)
        probes_open_again(files[DOOR_BOARD]);
    else if (files[DOOR_BOARD] >= 0)
        system_close(files[DOOR_BOARD]);
    return is_reached;
}

static enum wire_outcome begin_joining(struct wire_visit *visit)
{
    if (track_attachment.may_be_in_use)
        return WIRE_VISIT_TOO_EARLY;
    session_begin_attaching();
    next_resolve_attached(image_at((const void *)visit->c_library));
    if (!detours_plan())
        return WIRE_VISIT_NO_MEMORY;
    if (!reach_collector(visit))
        return WIRE_VISIT_UNREACHABLE;
    track_attachment.arena = (uintptr_t)arena.shared;
    track_attachment.may_be_in_use = true;
    bool has_joined = session_join_attached();
    track_attachment.generation = (uintptr_t)session.generation;
    if (!has_joined)
        return WIRE_VISIT_NO_MEMORY;
    modules_announce_own();
    awaits_plans = true;
    return WIRE_VISIT_DONE;
}

static enum wire_outcome join(struct wire_visit *visit)
{
    bool is_recording = session_ready() && arena_has_collector();
    if (is_recording && strcmp(arena.address, (const char *)visit->address) != 0)
        return WIRE_VISIT_TAKEN;
    enum wire_outcome outcome = is_recording ? WIRE_VISIT_DONE : begin_joining(visit);
    if (outcome != WIRE_VISIT_DONE || !awaits_plans)
        return outcome;
    /* Planning reads whole files, and the thread has work of its own to do meanwhile. */
    if (!probes_ask())
        return WIRE_VISIT_TOO_EARLY;
    awaits_plans = false;
    probes_start();
    return WIRE_VISIT_DONE;
}

void track_visit(struct wire_visit *visit)
{
    enum wire_outcome outcome = WIRE_VISIT_DONE;
    is_visiting = true;
    if (visit->errand == WIRE_ERRAND_JOIN)
        outcome = join(visit);
    else if (visit->errand == WIRE_ERRAND_SCAN)
        scan_as_ordered(visit);
    else
        copy_reap();
    is_visiting = false;
    visit_set_outcome(visit, outcome);
    track_attachment.state = visit->state;
}
