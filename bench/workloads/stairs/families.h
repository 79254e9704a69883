/* Ways in which one line of a program may use memory from cycle to cycle, with random parameters.
 */
#ifndef FAMILIES_H
#define FAMILIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FOR_EVER = 1 << 30, HELPERS = 32, NO_HELPER = -1, ROUTES = 64 };

struct block {
    int born, freed; /* cycles, from 1 */
    size_t bytes;
    int route;      /* each leads to the plan's line by another stack */
    bool is_buffer; /* it is the previous buffer, reallocated */
    void *memory;
};

struct plan {
    uint64_t random; /* set these two */
    int cycles;
    int helper;   /* that its line allocates through, with other lines; or NO_HELPER */
    int start_up; /* blocks that stay, but are no part of its leak */
    size_t bytes; /* of each block; 0 if they vary */
    size_t count;
    struct block *blocks; /* by birth */
};

struct family {
    const char *name;
    bool leaks;
    void (*write)(struct plan *plan);
};

enum { FAMILIES = 27 };
extern const struct family families[FAMILIES];

void plan_write(struct plan *plan, const struct family *family);

#endif
