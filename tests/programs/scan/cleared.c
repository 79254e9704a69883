/* Counts the bytes of new blocks that are stale, and those cleared beyond the size asked for. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 300, MARK = 0x5a, ALLOCATOR_WORDS_BYTES = 16 };

int main(void)
{
    int stale = 0, overrun = 0;
    for (size_t size = 1; size <= LARGEST; size++) {
        char *volatile block = malloc(size);
        size_t usable = malloc_usable_size(block);
        memset(block, MARK, usable);
        free(block);
        block = malloc(size);
        for (size_t i = 0; i < usable; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.*): what a new block holds is the question
            int byte = (unsigned char)block[i];
            stale += i < size && byte != 0;
            overrun += i >= size && i >= ALLOCATOR_WORDS_BYTES && byte != MARK;
        }
        free(block);
    }
    printf("%d stale, %d overrun\n", stale, overrun);
    return 0;
}
