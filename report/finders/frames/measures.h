/* How each measure of a frame is named and shown. */
#ifndef REPORT_FRAMES_MEASURES_H
#define REPORT_FRAMES_MEASURES_H

#include "analyses/waste/culprits.h"

struct measure_info {
    const char *key, *label;
    enum weight weight;
    enum space space;         /* under which the record keeps the sources of blocks, */
    enum frame_action action; /* or those of objects */
};

extern const struct measure_info measure_table[MEASURE_LIMIT];

static inline enum weight measure_weight(enum measure measure)
{
    return measure_table[measure].weight;
}

static inline struct viz_value measure_value(enum measure measure, int64_t value)
{
    return measure_weight(measure) == BY_BYTES ? viz_bytes(value) : viz_count(value);
}

void measure_chart(const struct frame_table *table, enum measure measure, const char *key,
                   struct viz_node *parent);

#endif
