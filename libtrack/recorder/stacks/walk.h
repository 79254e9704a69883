/* Walks a stack by its unwind rules, and notes which stack words the answer depended on. */
#ifndef RECORDER_WALK_H
#define RECORDER_WALK_H

#include "recorder/stacks/rule.h"
#include "wire/event.h"

enum { WALK_MOST_SLOTS = 3 * WIRE_MAX_FRAMES, WALK_RECENT_RULES = 512 };

struct lane;

struct walk {
    /* The part of the thread's own stack that is known to be readable. */
    uintptr_t own_low, own_high;
    uintptr_t own_floor;   /* the stack does not reach down to here */
    uintptr_t probed_page; /* on any other stack, the page that this walk last found readable */

    /* By stack pointer, which a walk knows sooner than the return address that it finds there. */
    struct recent_rule {
        uint64_t pc;
        struct rule rule;
    } recent[WALK_RECENT_RULES];

    size_t depth;
    size_t slot_count;
    bool is_repeatable;               /* the same values in the same slots always give this stack */
    uint64_t pcs[WIRE_MAX_FRAMES];    /* return addresses, innermost first */
    int32_t offsets[WALK_MOST_SLOTS]; /* in words from the hook's frame, in the order read */
    uint64_t values[WALK_MOST_SLOTS];
};

/* Fills in lane->walk. `frame` holds the caller's frame pointer and then the return address. */
void walk_stack(struct lane *lane, const uint64_t *frame);

/* How many frames, from the caller's outwards, an unwinder that checks nothing may visit. */
size_t walk_count_sound_frames(struct lane *lane);

void walk_forget_thread(struct walk *walk);
void walk_forget_code(struct walk *walk);

static inline bool walk_is_on_own_stack(const struct walk *walk, const void *address)
{
    return (uintptr_t)address - walk->own_low < walk->own_high - walk->own_low;
}

#endif
