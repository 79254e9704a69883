/* Passes on the linked library's events. */
#include "recorder/entry.h"

#include "recorder/attach/attachment.h"
#include "recorder/hooks/blocks.h"
#include "recorder/hooks/swaps.h"
#include "recorder/leak_hooks.h"
#include "recorder/send.h"

EXPORTED wire_recorder_entry track_recorder_v1;

static __attribute__((cold)) void report_newer_library(void)
{
    static _Atomic uint32_t reported_process = UINT32_MAX;
    if (session_ready() && atomic_exchange(&reported_process, session.process) != session.process)
        send_text(WIRE_GAP, WIRE_GAP_NEWER_LIBRARY, NULL);
}

static void send_for_library(enum wire_kind kind, const struct wire_call *call, const void *frame)
{
    if (UNLIKELY(kind >= (unsigned)WIRE_KIND_LIMIT || !wire_shapes[kind].known)) {
        report_newer_library();
        return;
    }
    if (UNLIKELY(session_has_detached())) {
        libraries_let_sleep(__builtin_return_address(0));
        return;
    }
    /* Sampling has to know about every heap block, whoever reports it. */
    if (kind >= WIRE_ALLOC && kind <= WIRE_REALLOC_END && arena.settings.heap_sample_bytes)
        sampling_send_block(kind, call->argument[0], call->argument[1], frame);
    else
        send_call(kind, call, frame);
    if (kind == WIRE_MARK || kind == WIRE_CYCLE)
        scan_at_mark(call->text[0], frame, NULL, 0);
    if (UNLIKELY(kind == WIRE_FRAME)) {
        swaps_stop();
        scan_at_frame(frame, NULL, 0);
    }
}

static bool sees_heap(void)
{
    return next.blindness != WIRE_GAP_SANITIZER && next.blindness != WIRE_GAP_LOADED_LATE &&
           next.blindness != WIRE_GAP_OWN_MALLOC;
}

const struct wire_recorder entry_recorder = {sizeof entry_recorder, send_for_library, session_ready,
                                             sees_heap, leak_hooks_check};

const struct wire_recorder *track_recorder_v1(void)
{
    swaps_expect_own_frames();
    /* The linked library's constructor runs before ours, and asks only once. */
    return session_ready_after_start_up() ? &entry_recorder : NULL;
}
