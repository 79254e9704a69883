/*
 * The address space that the recorder takes. It gives way to the program: under `ulimit -v` it
 * stays small, and it is never locked, so it does not count against `ulimit -l`.
 */
#ifndef RECORDER_ROOM_H
#define RECORDER_ROOM_H

#include "recorder/image.h"

#include <stddef.h>

enum { ROOM_GROWTH = 4, ROOM_LASTING_RANGES = 32 };

extern struct room {
    _Atomic bool program_locks;                        /* it has called mlockall */
    _Atomic uint64_t limit, grown;                     /* in bytes */
    struct address_range lasting[ROOM_LASTING_RANGES]; /* the first that room_map_lasting gave */
} own_room;

/* Only at the start or with the program's own call, since a sandbox may forbid the question. */
void room_read_limit(void);
bool room_is_limited(void);

/* Whether a buffer may take this much more. If so, it counts as taken. */
bool room_grant(size_t bytes);

/* Zeroed private memory, or NULL. The second is for what is never unmapped. */
void *room_map(size_t bytes);
void *room_map_lasting(size_t bytes);

#endif
