/*
 * What a collector and the recorder share in order to record a process that is already running.
 * Both must be of one release. docs/internals/attach.md explains the steps.
 */
#ifndef WIRE_ATTACH_H
#define WIRE_ATTACH_H

#include "arena.h"
#include "probe.h"

/* The recorder exports these: a function that takes a wire_visit, and its wire_attachment. */
#define WIRE_VISIT_SYMBOL "track_visit"
#define WIRE_ATTACHMENT_SYMBOL "track_attachment"

enum wire_errand {
    WIRE_ERRAND_JOIN,
    WIRE_ERRAND_SCAN, /* ask for the scan that a user has ordered, so that a copy can be made */
    WIRE_ERRAND_REAP, /* that copy */
};

enum wire_outcome {
    WIRE_VISIT_BEGUN,
    WIRE_VISIT_AT_DOOR, /* it waits for the collector's descriptors */
    /* With these, the visit is over. */
    WIRE_VISIT_DONE,
    WIRE_VISIT_TOO_EARLY, /* another may succeed */
    WIRE_VISIT_NOT_LOADED,
    WIRE_VISIT_TAKEN, /* by another collector */
    WIRE_VISIT_UNREACHABLE,
    WIRE_VISIT_NO_MEMORY,
    WIRE_OUTCOMES = 8
};

enum { WIRE_VISIT_REGISTERS = 16 };

/* A visit borrows one thread for one errand. This lies on that thread's stack meanwhile. */
struct wire_visit {
    _Atomic uint64_t state; /* a random multiple of WIRE_OUTCOMES, plus the outcome */
    uint64_t errand;
    uint64_t address;   /* of the value that TRACK_COLLECTOR would have */
    uint64_t uses_door; /* the process may not open that */
    uint64_t door;      /* the descriptor into which the collector is to send its own */
    uint64_t c_library; /* an address in it */
    uint64_t registers[WIRE_VISIT_REGISTERS]; /* by DWARF number; the thread goes on with these */
    uint64_t flags, pc;
};

/* Five bytes at the start of a function. The collector writes them, and puts back the others. */
struct wire_jump {
    uint64_t address;
    uint8_t original[WIRE_JUMP_BYTES], code[WIRE_JUMP_BYTES];
};

enum { WIRE_DETOUR_STUB_BYTES = 128, WIRE_DETOUR_RESUME = 16 };

/*
 * A function that a preloaded recorder would replace. Its jump leads to a stub that the collector
 * writes: first a jump to the hook, and from WIRE_DETOUR_RESUME on what the function began with.
 */
struct wire_detour {
    uint64_t function, function_bytes, hook, stub;
    bool is_vital; /* without it, part of some blocks' lives would be missed */
    char name[47];
};

enum { WIRE_MAX_DETOURS = 256, WIRE_MAX_JUMPS = 16384 };

struct wire_attachment {
    char version[32];
    uint64_t bytes;          /* of this structure */
    uint64_t state;          /* in which the latest visit ended */
    uint64_t arena;          /* the address of the wire_arena that was last joined, or 0 */
    uint64_t generation;     /* the address of the word that stops the recording by becoming 0 */
    uint64_t wrapped_return; /* a frame with this return address is in a probed call, not in ours */
    uint64_t came_at_start;
    uint64_t may_be_in_use; /* until a collector has seen that no thread is inside the recorder */
    uint64_t has_copy;      /* of the process, which was not reaped yet */
    uint64_t detour_count, jump_count;
    struct wire_detour detours[WIRE_MAX_DETOURS];
    struct wire_jump jumps[WIRE_MAX_JUMPS]; /* the first detour_count are those of the detours */
};

#endif
