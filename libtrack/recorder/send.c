/* The general form of an event, and waiting for room in the ring. */
#include "recorder/send.h"

#include "recorder/growth.h"
#include "recorder/sampling.h"
#include "recorder/stacks/capture.h"

#include <errno.h>
#include <string.h>

enum { HASH_SUFFIX_BYTES = sizeof "...0123456789abcdef" };

static uint64_t end_of_used_lap(const struct lane *lane)
{
    return (lane->head & ~lane->position_mask) + lane->lap_words;
}

static bool wait_for_room(struct lane *lane, size_t words)
{
    uint64_t capacity = lane->position_mask + 1;
    uint64_t lap_end = end_of_used_lap(lane);
    for (;;) {
        uint64_t tail = atomic_load_explicit(&lane->ring->tail, memory_order_acquire);
        if (!arena_has_collector()) {
            session_stop();
            return false;
        }
        /* A tail that was scribbled on looks like a full ring until the collector mends it. */
        if (tail <= lane->head && lane->head - tail + words <= capacity) {
            lane->room_until = tail + capacity < lap_end ? tail + capacity : lap_end;
            return true;
        }
        atomic_store_explicit(&lane->ring->head, lane->head, memory_order_release);
        int saved_errno = errno;
        system_nap();
        errno = saved_errno;
    }
}

bool lane_make_room(struct lane *lane, size_t words)
{
    while (lane->head + words > end_of_used_lap(lane) && growth_widen_ring(lane)) {
    }
    /* An event never wraps. Padding is a lone header that stands for the rest of the lap. */
    size_t left_in_lap = lane->position_mask + 1 - (lane->head & lane->position_mask);
    if (lane->head + words > end_of_used_lap(lane)) {
        if (!wait_for_room(lane, left_in_lap))
            return false;
        lane->ring->words[lane->head & lane->position_mask] =
            wire_seal(wire_header(WIRE_PADDING, 0, 1, 0), NULL, 0, lane->head);
        lane_publish(lane, left_in_lap);
    }
    return wait_for_room(lane, words);
}

/* A text that is too long ends in a hash of all of it, so that two of them stay distinct. */
static char *copy_text(char *to, const char *text, size_t length)
{
    if (length < WIRE_MAX_TEXT_BYTES)
        return (char *)mempcpy(to, text, length) + 1;
    to = mempcpy(to, text, WIRE_MAX_TEXT_BYTES - HASH_SUFFIX_BYTES);
    return write_number(stpcpy(to, "..."), hash_text(text), 16) + 1;
}

void lane_send(struct lane *lane, enum wire_kind kind, uint32_t stack, const struct wire_call *call)
{
    struct wire_shape shape = wire_shapes[kind];
    size_t length[2] = {0, 0}, text_bytes = 0;
    unsigned texts = 0;
    for (unsigned i = 0; i < 2 && shape.traits & WIRE_TEXT; i++) {
        if (!call->text[i])
            continue;
        texts |= 1U << i;
        length[i] = strnlen(call->text[i], WIRE_MAX_TEXT_BYTES);
        text_bytes += length[i] + (length[i] < WIRE_MAX_TEXT_BYTES);
    }
    size_t fixed_words = WIRE_HEADER_WORDS + shape.arguments;
    size_t words = fixed_words + (text_bytes + 7) / 8;
    uint64_t *event = lane_reserve(lane, words);
    if (!event)
        return;
    event[1] = lane_stamp(lane);
    for (size_t i = 0; i < shape.arguments; i++)
        event[WIRE_HEADER_WORDS + i] = call->argument[i];
    if (texts) {
        char *text = memset(event + fixed_words, 0, (words - fixed_words) * 8);
        for (unsigned i = 0; i < 2; i++)
            if (texts & 1U << i)
                text = copy_text(text, call->text[i], length[i]);
    }
    event[0] = wire_seal(wire_header(kind, texts, words, stack), event + 1, words - 1, lane->head);
    lane_publish(lane, words);
}

void lane_send_frames(struct lane *lane, uint32_t stack, const uint64_t *pcs, size_t depth)
{
    size_t words = WIRE_HEADER_WORDS + depth;
    uint64_t *event = lane_reserve(lane, words);
    if (!event)
        return;
    /* It must come after its modules, which another thread may have announced. */
    uint64_t stamp = lane_place_in_order(lane, arena.settings.uses_tsc);
    lane_copy_and_publish(lane, event, wire_header(WIRE_FRAMES, 0, words, stack), stamp, pcs);
}

/* The hot path of references. */
ALWAYS_INLINE void lane_send_numbers(struct lane *lane, enum wire_kind kind,
                                     struct wire_shape shape, const struct wire_call *call,
                                     const void *frame)
{
    uint32_t stack = capture_stack(lane, frame);
    size_t words = WIRE_HEADER_WORDS + shape.arguments;
    uint64_t *event = lane_reserve(lane, words);
    if (UNLIKELY(!event))
        return;
    lane_take_back_lines(event);
    uint64_t stamp = shape.traits & WIRE_UNTIMED
                         ? lane_place_in_order(lane, arena.settings.uses_tsc)
                         : lane_stamp(lane);
    lane_copy_and_publish(lane, event, wire_header(kind, 0, words, stack), stamp, call->argument);
}

void send_call(enum wire_kind kind, const struct wire_call *call, const void *frame)
{
    struct wire_shape shape = wire_shapes[kind % WIRE_KIND_LIMIT];
    if (!shape.known || (shape.traits & WIRE_SAMPLED && !sampling_wants_object(call->argument[0])))
        return;
    struct lane *lane = lane_enter(frame);
    if (!lane)
        return;
    if ((shape.traits & (WIRE_STACK | WIRE_TEXT)) == WIRE_STACK)
        lane_send_numbers(lane, kind, shape, call, frame);
    else
        lane_send(lane, kind, shape.traits & WIRE_STACK ? capture_stack(lane, frame) : 0, call);
    lane_leave(lane);
}

void send_words(enum wire_kind kind, uint64_t first, uint64_t second, uint64_t third)
{
    struct wire_call call = {.argument = {first, second, third}};
    send_call(kind, &call, __builtin_frame_address(0));
}

void send_text(enum wire_kind kind, uint64_t argument, const char *text)
{
    struct wire_call call = {.argument = {argument}, .text = {text}};
    send_call(kind, &call, __builtin_frame_address(0));
}
