/* A fiber that is switched to by hand, and whose stack ends in whatever was there. */
#include "scenario.h"

#include <stdint.h>

enum { STACK_WORDS = 8192 };

static _Alignas(16) uintptr_t stack[STACK_WORDS];

static void leak_and_exit(void)
{
    leak();
    say("done");
    exit(0);
}

static void exit_on_fiber(void)
{
    uintptr_t *top = &stack[STACK_WORDS - 1];
    *top = 0xdeadbeef;
#ifdef __x86_64__
    __asm__ volatile("mov %0, %%rsp; jmp *%1" : : "r"(top), "r"(leak_and_exit) : "memory");
#endif
    leak_and_exit();
}

MAIN(SCENARIO(exit_on_fiber))
