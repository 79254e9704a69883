/* Ways in which one line of a program may use memory from cycle to cycle, with random parameters.
 */
#ifndef FAMILIES_H
#define FAMILIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FOR_EVER = 1 << 30 };

struct block {
    int born, freed; /* cycles, from 1 */
    size_t bytes;
    void *memory;
};

struct plan {
    uint64_t random; /* set these two */
    int cycles;
    bool is_vector; /* each block is the previous one, reallocated */
    size_t bytes;   /* of each block; 0 if they vary */
    size_t count;
    struct block *blocks; /* by birth */
};

struct family {
    const char *name;
    bool leaks;
    void (*write)(struct plan *plan);
};

enum { FAMILIES = 19 };
extern const struct family families[FAMILIES];

void plan_write(struct plan *plan, const struct family *family);

#endif
