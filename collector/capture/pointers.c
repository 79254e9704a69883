/* Recognizes pointers that lie at odd offsets, or just past their block. */
#include "capture/pointers.h"

#include <string.h>

uint32_t find_empty_array(const struct graph *graph, uint64_t word, uint32_t found)
{
    enum { SHORTEST_HEADER = 8, LONGEST_HEADER = 64 }; /* as long as T's alignment */
    if (found != NO_NODE && (found == 0 || graph->nodes[found].start != word))
        return NO_NODE;
    uint32_t index = found == NO_NODE ? graph_find(graph, word - 1) : found - 1;
    if (index == NO_NODE || node_end(&graph->nodes[index]) != word)
        return NO_NODE;
    /* Where blocks touch, a pointer to the next one is too common to count for the rarer sizes. */
    uint64_t bytes = graph->nodes[index].bytes,
             most = found == NO_NODE ? LONGEST_HEADER : SHORTEST_HEADER;
    return bytes >= SHORTEST_HEADER && bytes <= most && !(bytes & (bytes - 1)) ? index : NO_NODE;
}

static inline uint64_t load_word(const void *memory, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)memory + offset, sizeof word);
    return word;
}

/* The top bit of each byte that is not zero. */
static inline uint64_t nonzero_bytes(uint64_t word)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    return (((word & low_bits) + low_bits) | word) & ~low_bits;
}

/* Tests the eight offsets of a word at once, for an address's two zeros after a byte that is not.
 */
uint32_t find_packed_pointer(const struct graph *graph, const void *memory, size_t bytes,
                             size_t *at)
{
    const size_t word_bytes = sizeof(uint64_t);
    for (size_t base = *at / word_bytes * word_bytes; base + word_bytes < bytes;
         base += word_bytes) {
        uint64_t top = load_word(memory, base + 5);
        if (graph->has_low_blocks)
            top |= load_word(memory, base + 4) | load_word(memory, base + 3) |
                   load_word(memory, base + 2);
        uint64_t above = load_word(memory, base + 6) | load_word(memory, base + 7);
        uint64_t candidates = nonzero_bytes(top) & ~nonzero_bytes(above) & ~UINT64_C(0xff);
        for (; candidates; candidates &= candidates - 1) {
            size_t offset = base + (size_t)__builtin_ctzll(candidates) / 8;
            uint64_t word = load_word(memory, offset);
            if (offset < *at || offset + word_bytes > bytes || !graph_may_contain(graph, word))
                continue;
            uint32_t node = graph_find(graph, word);
            if (node != NO_NODE && graph->nodes[node].start == word) {
                *at = offset + 1;
                return node;
            }
        }
    }
    return NO_NODE;
}
