/* Lets a program print addresses of its own code together with the frames that they must get. */
#ifndef HERE_H
#define HERE_H

#include <link.h>
#include <stdio.h>

#define TEXT(number) #number
#define LINE_TEXT(number) TEXT(number)

/* One frame at the current line. Frames are joined by writing them innermost first. */
#define AT(function) function "@" LINE_TEXT(__LINE__) ";"

#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noinline))

/* The empty statement keeps the call from being a tail call. */
#define HERE(function, callers)      \
    do {                             \
        here(AT(function), callers); \
        __asm__ volatile("");        \
    } while (0)

static inline unsigned long elf_address(const void *address)
{
    return (unsigned long)address - _r_debug.r_map->l_addr;
}

APART static void here(const char *frame, const char *callers)
{
    printf("%lx %s%s\n", elf_address(__builtin_return_address(0)) - 1, frame, callers);
}

#endif
