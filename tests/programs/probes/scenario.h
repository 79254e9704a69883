/* Each program plays all its scenes, and makes the mistake that its argument names. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEVELS = 9 };

static const char *mistake = "none";

static inline void choose_mistake(int argc, char **argv)
{
    if (argc > 1)
        mistake = argv[1];
}

static inline bool makes(const char *name)
{
    return strcmp(mistake, name) == 0;
}

static inline void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

#define REQUIRE(condition) require(condition, #condition)

#endif
