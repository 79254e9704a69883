/* Allocates and frees one block under a stack that differs for each path. */
#ifndef DESCEND_H
#define DESCEND_H

#include <stdlib.h>

static __attribute__((noinline)) void descend(unsigned path, int depth)
{
    if (depth == 0) {
        void *volatile block = malloc(24);
        free(block);
    } else if (path & 1) {
        descend(path >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        descend(path >> 1, depth - 1);
        __asm__ volatile("nop; nop");
    }
}

#endif
