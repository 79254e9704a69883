/*
 * How the linked library sends events to the recorder, if the process has one. Names that its files
 * share begin with trk_, since libtrack.a puts them beside those of the program.
 */
#ifndef API_EVENTS_H
#define API_EVENTS_H

#include "wire/recorder.h"

#include <track.h>

/* Where an event's stack starts: at the caller of the function that evaluates this. */
#define CALLER __builtin_frame_address(0)

/* Follows a call that was given CALLER, which must not become a tail call. */
#define STAY_ON_THE_STACK() __asm__ __volatile__("")

static inline bool may_record(void)
{
    return __builtin_expect(__atomic_load_n(&track_may_record_, __ATOMIC_RELAXED), 0);
}

extern const struct wire_recorder *trk_found_recorder __attribute__((visibility("hidden")));

/* Looks for the recorder, unless the constructor already has. Keeps errno. */
const struct wire_recorder *trk_seek_recorder(void);

/* The recorder, or NULL. */
static inline const struct wire_recorder *the_recorder(void)
{
    const struct wire_recorder *found = __atomic_load_n(&trk_found_recorder, __ATOMIC_ACQUIRE);
    return found ? found : trk_seek_recorder();
}

static inline void send_call(const void *frame, enum wire_kind kind, const struct wire_call *call)
{
    const struct wire_recorder *recorder = the_recorder();
    if (recorder)
        recorder->send(kind, call, frame);
}

/* What follows the kind initializes a wire_call, and is evaluated only when recording. */
#define SEND(frame, kind, ...)                                               \
    do {                                                                     \
        if (may_record())                                                    \
            send_call(frame, WIRE_##kind, &(struct wire_call){__VA_ARGS__}); \
    } while (0)

#define NAME(pointer) ((uint64_t)(uintptr_t)(pointer))

#endif
