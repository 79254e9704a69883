/* Hands events to the parts of a process, and keeps its frames and marks. */
#include "processes/dispatch.h"

#include "attach/files.h"
#include "blocks/blocks.h"
#include "blocks/frames.h"
#include "blocks/mappings.h"
#include "blocks/pools.h"
#include "blocks/started_threads.h"
#include "objects/objects.h"
#include "probes/probes.h"
#include "processes/leak_settings.h"
#include "processes/lifecycle.h"
#include "processes/own_operators.h"
#include "processes/scan_requests.h"
#include "state/misuses.h"
#include "state/modules.h"

static void note_gap(struct process *process, const struct event *event)
{
    static const char *const reasons[] = {
        [WIRE_GAP_OWN_MALLOC] = "the heap was not seen: the executable has a malloc of its own "
                                "that could not be hooked, as when it is stripped",
        [WIRE_GAP_SANITIZER] = "the heap was not seen: the program is built with a sanitizer",
        [WIRE_GAP_LOADED_LATE] =
            "the heap was not seen: libtrack was loaded after the program started; use track run",
        [WIRE_GAP_HOOK_REFUSED] = "some heap calls were not seen: they could not be hooked",
        [WIRE_GAP_BULK_FREE] = "some frees were not seen: the allocator dropped a whole heap",
        [WIRE_GAP_NAMESPACE] = "the heap of libraries that were loaded by dlmopen was not seen",
        [WIRE_GAP_UNKNOWN_CALL] = "some heap calls were not seen: the allocator has a function "
                                  "that libtrack does not know",
        [WIRE_GAP_NEWER_LIBRARY] =
            "some annotations were not seen: the program's libtrack is newer than this track",
    };
    uint64_t gap = event->argument[0];
    const char *reason = gap < G_N_ELEMENTS(reasons) ? reasons[gap] : NULL;
    const char *detail = event->text[0];
    process->misses_heap = true;
    run_gap(process->run, process->id, "%s%s%s%s", reason ?: "something was not seen",
            detail ? " (" : "", detail ?: "", detail ? ")" : "");
}

static void end_frame(struct process *process, bool is_swap)
{
    block_frames_end(process->blocks->frames, process->time_ns, process->frame_had_loading);
    groups_end_frame(process->groups, process->frame > 0 && !process->frame_had_loading);
    process->frame++;
    process->swaps += is_swap;
    windows_frame(process->windows);
    process->frame_had_loading = process->loading > 0;
}

static void end_loading(struct process *process, stack_id stack)
{
    if (process->loading)
        process->loading--;
    else if (!process->forked)
        misuses_add(process->misuses, &(struct misuse){.kind = MISUSE_UNBALANCED_SCOPE,
                                                       .type = "track_loading_end",
                                                       .stack = stack});
}

static void take_mark(struct process *process, const struct event *event)
{
    process_snapshot(process,
                     (struct snapshot){
                         .kind = event->kind == WIRE_CYCLE ? SNAPSHOT_CYCLE : SNAPSHOT_MARK,
                         .name = event->text[0] ?: "",
                         .stack = event->stack,
                     });
}

static void apply_to_objects(struct process *process, const struct event *event)
{
    if (event->kind == WIRE_DESTROY)
        pools_apply(process->blocks->pools, event);
    if (event->kind == WIRE_KEEP)
        scan_notes_apply(process->scan_notes, event);
    objects_apply(process->objects, event);
}

static void apply_time(struct process *process, const struct event *event)
{
    if (event->kind == WIRE_FRAME || event->kind == WIRE_SWAP) {
        end_frame(process, event->kind == WIRE_SWAP);
    } else if (event->kind == WIRE_LOADING_BEGIN) {
        process->loading++;
        process->frame_had_loading = true;
    } else if (event->kind == WIRE_LOADING_END) {
        end_loading(process, event->stack);
    } else {
        take_mark(process, event);
    }
}

static void apply_to_blocks(struct blocks *blocks, const struct event *event)
{
    const uint64_t *argument = event->argument;
    if (event->kind == WIRE_LEFT_POINTER) {
        carving_note_left_pointer(carving_of(blocks), argument[0], argument[1]);
    } else if (event->kind == WIRE_UNMAP) {
        if (blocks->heap.carving)
            carving_unmap(blocks->heap.carving, argument[0], argument[1], event->stack);
        mappings_unmap(blocks->mappings, argument[0], argument[1], event->stack);
    } else if (event->kind == WIRE_THREAD_RELEASE) {
        started_threads_release(blocks->threads, argument[0], event->stack);
    } else {
        pools_apply(blocks->pools, event);
    }
}

static void apply_to_modules(struct process *process, const struct event *event)
{
    if (event->kind == WIRE_MODULE && process->run->options.attaches)
        attached_files_see_module(process, event);
    modules_apply(process->modules, event, process->identity->executable);
    if (event->kind == WIRE_MODULE)
        own_operators_see_module(process, event);
}

void process_apply(struct process *process, const struct event *event)
{
    switch (event->kind) {
    case WIRE_GAP:
        note_gap(process, event);
        break;
    case WIRE_MODULE:
    case WIRE_MODULE_GONE:
    case WIRE_MODULE_HELD:
        apply_to_modules(process, event);
        break;
    case WIRE_LAYOUT:
    case WIRE_MEMORY_USER:
    case WIRE_IGNORE:
    case WIRE_ROOT_REGION:
        scan_notes_apply(process->scan_notes, event);
        break;
    case WIRE_LEAK_SETTING:
    case WIRE_ALLOCATOR_CALL:
        leak_settings_apply(process, event);
        break;
    case WIRE_SCAN:
        scan_requests_add(process, event);
        break;
    case WIRE_LEFT_POINTER:
    case WIRE_UNMAP:
    case WIRE_THREAD_RELEASE:
    case WIRE_POOL_ALLOC ... WIRE_POOL_RESET:
        apply_to_blocks(process->blocks, event);
        break;
    case WIRE_PROBE_ASK:
        probes_answer(process->run->probes, event);
        break;
    case WIRE_PROBE:
    case WIRE_PROBE_REFUSED:
    case WIRE_PROBE_DESCRIPTOR:
        if (process->probed)
            probed_apply(process->probed, event);
        break;
    case WIRE_FRAME ... WIRE_SWAP:
        apply_time(process, event);
        break;
        WIRE_OBJECT_KINDS(WIRE_CASE)
        WIRE_PROPERTY_KINDS(WIRE_CASE)
        apply_to_objects(process, event);
        break;
    case WIRE_PADDING:
    case WIRE_FRAMES:
    case WIRE_THREAD:
    case WIRE_PROCESS:
    case WIRE_FORK ... WIRE_EXIT:
    case WIRE_DETACHED:
    case WIRE_ALLOC ... WIRE_MAP:
    case WIRE_OWN_ALLOC ... WIRE_OWN_REALLOC_END:
    case WIRE_REMAP_BEGIN:
    case WIRE_REMAP_END:
    case WIRE_THREAD_START:
    case WIRE_PARENT_PUSH ... WIRE_KEEP_END:
        g_assert_not_reached(); /* they need their thread, so lane.c has taken them */
    }
}
