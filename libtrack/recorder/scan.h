/* The recorder's share of the reachability scan. */
#ifndef RECORDER_SCAN_H
#define RECORDER_SCAN_H

#include "recorder/arena.h"
#include "recorder/session.h"
#include "recorder/system.h"

#include <string.h>

/* Tells the collector where things are in this process. */
struct lane;
void scan_introduce(struct lane *lane, char **environment);

/* These wait while a live collector scans, if the run's settings ask for that. */
void scan_at_exit(void);
void scan_at_mark(const void *frame);

void scan_note_memory(const void *start, size_t bytes, enum wire_memory_user user);

void scan_note_slack_use(void);

void scan_wait_until_stopped(void);

/* In mid-realloc a block's contents are nowhere, so the collector must find no thread in one. */
ALWAYS_INLINE void scan_before_realloc(void)
{
    if (UNLIKELY(arena.shared && arena.shared->scans.awaited_pid))
        scan_wait_until_stopped();
}

/* How much of a new block to clear; 0 without a scan. */
extern size_t scan_cleared_bytes;

/* Pointers that a new block's earlier user or the allocator left in it would hide leaks. */
ALWAYS_INLINE void *scan_cleared(void *block, size_t bytes)
{
    if (LIKELY(block))
        memset(block, 0, bytes < scan_cleared_bytes ? bytes : scan_cleared_bytes);
    return block;
}

#endif
