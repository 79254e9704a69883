/* What the scan's test programs share. Each runs the scenario that its argument names. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART static __attribute__((noinline))

/* Makes the compiler keep an allocation, and the stores into it. */
static inline void *used(void *block)
{
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

#define SCENARIO(name) {#name, name},
#define SCENARIO_MAIN(LIST)                                     \
    int main(int argc, char **argv)                             \
    {                                                           \
        static const struct {                                   \
            const char *name;                                   \
            void (*run)(void);                                  \
        } all[] = {LIST(SCENARIO)};                             \
        for (size_t i = 0; i < sizeof all / sizeof *all; i++) { \
            if (argc == 1) {                                    \
                puts(all[i].name);                              \
            } else if (strcmp(argv[1], all[i].name) == 0) {     \
                all[i].run();                                   \
                return 0;                                       \
            }                                                   \
        }                                                       \
        return argc > 1;                                        \
    }

#endif
