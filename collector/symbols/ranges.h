/* A table from address ranges to numbers, filled first and then searched. */
#ifndef COLLECTOR_RANGES_H
#define COLLECTOR_RANGES_H

#include <glib.h>
#include <stdint.h>

struct range {
    uint64_t low;
    uint64_t high; /* exclusive */
    uint64_t value;
};

GArray *ranges_new(void);

/* Ignores what is empty or starts at 0, which is how linkers mark discarded code. */
void ranges_add(GArray *ranges, uint64_t low, uint64_t high, uint64_t value);
void ranges_sort(GArray *ranges);

/* Of a sorted table, the last range that contains `address`, or NULL. */
const struct range *ranges_find(const GArray *ranges, uint64_t address);

#endif
