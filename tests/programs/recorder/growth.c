/* Outgrows its first ring and memo with deep stacks, on a fiber whose stack it then loses. */
#include "descend.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { PATHS = 500, DEPTH = 300, STACK_BYTES = 65536 };

static ucontext_t scheduler, fiber;

static void take_every_path(void)
{
    for (unsigned path = 0; path < PATHS; path++)
        descend(path, DEPTH);
}

static __attribute__((noinline)) void run_fiber(void)
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, take_every_path, 0);
    swapcontext(&scheduler, &fiber);
    explicit_bzero(&fiber, sizeof fiber);
    explicit_bzero(&scheduler, sizeof scheduler);
}

int main(void)
{
    run_fiber();
    explicit_bzero((char[STACK_BYTES]){0}, STACK_BYTES);
    return 0;
}
