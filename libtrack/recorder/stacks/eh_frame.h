/* Finds and decodes the call frame information of one function in a loaded module. */
#ifndef RECORDER_EH_FRAME_H
#define RECORDER_EH_FRAME_H

#include <stdbool.h>
#include <stdint.h>

struct bytes {
    const uint8_t *at, *end;
};

struct frame_description {
    uintptr_t start;
    uint64_t code_alignment;
    int64_t data_alignment;
    bool is_signal_frame;
    struct bytes common_program, own_program;
};

enum frame_lookup { FRAME_FOUND, FRAME_ABSENT, FRAME_UNREADABLE };

/* Reads nothing outside `module`. Tables that lead out of it are damaged, and count as absent. */
enum frame_lookup eh_frame_find(struct bytes module, const void *eh_frame_hdr, uintptr_t pc,
                                struct frame_description *description);

static inline uint64_t read_fixed(struct bytes *bytes, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size && bytes->at < bytes->end; i++)
        value |= (uint64_t)*bytes->at++ << 8 * i;
    return value;
}

/* Splits off the next `size` bytes, or as many as are left. */
static inline struct bytes read_bytes(struct bytes *bytes, uint64_t size)
{
    const uint8_t *start = bytes->at;
    bytes->at = size < (uint64_t)(bytes->end - start) ? start + size : bytes->end;
    return (struct bytes){start, bytes->at};
}

uint64_t read_unsigned(struct bytes *bytes);
int64_t read_signed(struct bytes *bytes);

#endif
