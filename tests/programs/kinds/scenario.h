/* What the programs in this folder share. Each runs the scenario that its first argument names. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                   \
    do {                                                                   \
        if (!(condition)) {                                                \
            fprintf(stderr, "line %d: %s failed\n", __LINE__, #condition); \
            exit(99);                                                      \
        }                                                                  \
    } while (0)

enum { LEAK_BYTES = 1000 };

struct scenario {
    const char *name;
    void (*run)(void);
};

static char **arguments;

__attribute__((noinline, unused)) static void leak(void)
{
    void *volatile block = malloc(LEAK_BYTES);
    CHECK(block);
    block = NULL;
}

__attribute__((noinline, unused)) static void churn(long count)
{
    for (long i = 0; i < count; i++) {
        void *volatile scratch = malloc(64);
        free(scratch);
    }
}

__attribute__((unused)) static long number_argument(void)
{
    CHECK(arguments[2]);
    return strtol(arguments[2], NULL, 10);
}

__attribute__((unused)) static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

#define MAIN(...)                                                         \
    int main(int count, char **words)                                     \
    {                                                                     \
        static const struct scenario scenarios[] = {__VA_ARGS__};         \
        arguments = words;                                                \
        for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) \
            if (count > 1 && strcmp(words[1], scenarios[i].name) == 0)    \
                return scenarios[i].run(), say("done"), 0;                \
        return 98;                                                        \
    }

#define SCENARIO(name) \
    {                  \
#name, name    \
    }

#endif
