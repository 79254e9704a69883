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

enum { SMALL_STORE_BYTES = 16, SMALL_STORES = 8 };

/* The stores overlap as needed. memset would branch on the size, and often guess wrong. */
ALWAYS_INLINE void clear_small_block(char *block, size_t bytes)
{
    size_t last = bytes - SMALL_STORE_BYTES;
#pragma GCC unroll 8
    for (size_t at = 0; at < SMALL_STORES * SMALL_STORE_BYTES; at += SMALL_STORE_BYTES)
        memset(block + (at < last ? at : last), 0, SMALL_STORE_BYTES);
}

/* Pointers that a new block's earlier user or the allocator left in it would hide leaks. */
ALWAYS_INLINE void *scan_cleared(void *block, size_t bytes)
{
    size_t cleared = bytes < scan_cleared_bytes ? bytes : scan_cleared_bytes;
    if (LIKELY(block && cleared - SMALL_STORE_BYTES <= (SMALL_STORES - 1) * SMALL_STORE_BYTES))
        clear_small_block(block, cleared);
    else if (block)
        memset(block, 0, cleared);
    return block;
}

#endif
