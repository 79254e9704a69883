/* What a function of an allocator does, and which of its arguments say to what. */
#ifndef WIRE_HEAP_CALL_H
#define WIRE_HEAP_CALL_H

#include <stdbool.h>
#include <stdint.h>

enum wire_heap_action {
    WIRE_HEAP_NONE,
    WIRE_HEAP_ALLOC,
    WIRE_HEAP_ALLOC_PAGES, /* rounds the size up */
    WIRE_HEAP_ALLOC_INTO,
    WIRE_HEAP_STRING,
    WIRE_HEAP_REALLOC,
    WIRE_HEAP_RESIZE, /* in place, and gives the new size */
    WIRE_HEAP_GRANT,  /* lets the program use a block beyond the size that it asked for */
    WIRE_HEAP_FREE,
    WIRE_HEAP_FREE_MANY,
    WIRE_HEAP_INTERNAL, /* what it maps or allocates is the allocator's own */
    WIRE_HEAP_UNKNOWN,
};

/*
 * The heap's allocators are those whose memory is known to hold nothing but their blocks. Any
 * other may carve its blocks from those of another, so its events carry its number.
 */
enum wire_allocator {
    WIRE_ALLOCATOR_HEAP,
    WIRE_ALLOCATOR_MALLOC,
    WIRE_ALLOCATOR_NEW,
    WIRE_ALLOCATOR_FIRST_NAMED,
    WIRE_ALLOCATORS = 16,
};

struct wire_heap_call {
    uint8_t action, allocator;
    uint8_t block, size, count; /* numbers of arguments, from 1; 0 is none */
    /* A named allocator has these instead, and its blocks may come with contents. */
    uint16_t block_expression, size_expression;
};

/* One that would overflow makes the call fail, which must not look like a request for nothing. */
static inline uint64_t wire_heap_product(uint64_t size, uint64_t count)
{
    uint64_t bytes;
    return __builtin_mul_overflow(size, count, &bytes) ? UINT64_MAX : bytes;
}

#endif
