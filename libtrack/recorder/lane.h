/* What one thread records with: its ring and its caches. Nothing in a lane is shared. */
#ifndef RECORDER_LANE_H
#define RECORDER_LANE_H

#include "recorder/session.h"
#include "recorder/stacks/memo.h"
#include "recorder/system.h"
#include "wire/arena.h"

struct lane {
    const void *busy; /* the frame of the hook that is using it */
    uint64_t generation;
    struct wire_ring *ring; /* NULL after lanes_drop_rings */
    uint64_t head;
    uint64_t room_until; /* the head may advance to here without a look at the tail */
    uint64_t position_mask;
    uint64_t last_stamp;
    uint32_t stamps_since_claim; /* of the solo */
    struct memo memo;

    uint32_t ring_index;
    uint64_t lap_words;                      /* of each lap, the lane uses only the first */
    _Atomic size_t ring_mapped, memo_mapped; /* in bytes */
    _Atomic pid_t thread;
    struct lane *next;   /* in the process */
    struct lane *nested; /* for a signal handler that interrupts a hook */
    struct walk walk;
    char text[2][WIRE_MAX_TEXT_BYTES]; /* scratch space, since the stack may be tiny */
    uint64_t first_memo[MEMO_FIRST_BYTES / sizeof(uint64_t)];
};

extern THREAD_LOCAL struct lane *own_lane;
extern struct lane *_Atomic newest_lane;

/* While only this lane sends, its ring's order is the only order and most events need no clock. */
extern INTERNAL struct solo {
    _Alignas(128) struct lane *_Atomic lane;
} solo;

/* Gives the calling thread a lane that is not busy, or NULL. For the start of a session. */
struct lane *lane_open(void);
void lane_name_thread(struct lane *lane);

/* What is the recorder's does not count in the program's resident size. */
void lane_note_memory(struct lane *lane, uintptr_t start, size_t bytes, enum wire_memory_user user);

/* In a forked child: lets go of the parent's lanes. */
void lanes_disown(void);

/* Before joining another collector, while no thread is in its lane. Each will claim a new ring. */
void lanes_drop_rings(void);

struct lane *lane_enter_slowly(const void *frame);

/* False if it would take lane_enter_slowly. */
ALWAYS_INLINE bool lane_enter_at_once(struct lane *lane, const void *frame)
{
    if (UNLIKELY(!lane || lane->busy ||
                 lane->generation !=
                     atomic_load_explicit(session.generation, memory_order_relaxed)))
        return false;
    lane->busy = frame;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

/* Gives NULL if nothing is recorded. Keeps errno. */
ALWAYS_INLINE struct lane *lane_enter(const void *frame)
{
    struct lane *lane = own_lane;
    return lane_enter_at_once(lane, frame) ? lane : lane_enter_slowly(frame);
}

ALWAYS_INLINE void lane_leave(struct lane *lane)
{
    atomic_signal_fence(memory_order_seq_cst);
    lane->busy = NULL;
}

#endif
