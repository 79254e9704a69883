/*
 * The memory behind a program's own allocator may also hold what we never saw, so the scan must
 * read it. To tell the stale pointers there, it needs those that each block had when it was freed.
 */
#ifndef RECORDER_PROBES_LEFT_POINTERS_H
#define RECORDER_PROBES_LEFT_POINTERS_H

#include <stdint.h>

void left_pointers_note_size(uint64_t block, uint64_t bytes);

/* Before the block is freed. Sends nothing if its size has been forgotten. */
void left_pointers_send(uint64_t block);

#endif
