/* The recorder's share of the reachability scan. */
#ifndef RECORDER_SCAN_H
#define RECORDER_SCAN_H

#include "recorder/arena.h"
#include "recorder/session.h"
#include "recorder/system.h"

/* Tells the collector where things are in this process. */
struct lane;
void scan_introduce(struct lane *lane);

/* These wait while a live collector scans, if the run's settings ask for that. */
void scan_at_exit(void);
void scan_at_mark(const void *frame);

void scan_note_memory(const void *start, size_t bytes, enum wire_memory_user user);

void scan_wait_until_stopped(void);

/* In mid-realloc a block's contents are nowhere, so the collector must find no thread in one. */
ALWAYS_INLINE void scan_before_realloc(void)
{
    if (UNLIKELY(arena.shared && arena.shared->scans.awaited_pid))
        scan_wait_until_stopped();
}

#endif
