/* The recorder's share of the reachability scan. */
#ifndef RECORDER_SCAN_H
#define RECORDER_SCAN_H

#include "recorder/arena.h"
#include "recorder/session.h"
#include "recorder/system.h"
#include "wire/attach.h"

#include <ucontext.h>

bool scan_is_wanted(void);

/* For Yama. Done only where needed, since it replaces any tracer that the program has named. */
void scan_allow_collector(void);

/* Tells the collector where things are in this process. */
struct lane;
void scan_introduce(struct lane *lane);

/*
 * These wait while a live collector scans, if the run's settings ask for that. `frame` is as for
 * caller_describe, and `passed` are up to WIRE_SAVED_REGISTERS / 2 arguments of that call.
 */
void scan_at_mark(const char *name, const void *frame, const void *const *passed, size_t count);
bool scan_on_request(const void *frame); /* true if blocks are lost */
void scan_at_frame(const void *frame, const void *const *passed, size_t count);
void scan_at_growth(size_t new_pages); /* inside an allocator's hook */
void scan_as_ordered(const struct wire_visit *visit);
void scan_before_teardown(void);
void scan_after_teardown(void);
void scan_before_end(const void *frame, const void *const *passed, size_t count);
void scan_in_handler(enum wire_scan_reason reason, int signal, const ucontext_t *context);

void scan_note_memory(const void *start, size_t bytes, enum wire_memory_user user);

void scan_note_slack_use(void);

void scan_wait_until_stopped(void);

/* In mid-realloc a block's contents are nowhere, so the collector must find no thread in one. */
ALWAYS_INLINE void scan_before_realloc(void)
{
    if (UNLIKELY(arena.shared && arena.shared->scans.awaited_pid))
        scan_wait_until_stopped();
}

#endif
