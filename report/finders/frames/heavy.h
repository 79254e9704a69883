/* Who made a frame heavy. */
#ifndef REPORT_FRAMES_HEAVY_H
#define REPORT_FRAMES_HEAVY_H

#include "finders/frames/measures.h"

struct heavy_frame {
    int64_t number;
    int64_t total;     /* of the measure */
    GArray *shares;    /* struct share: the sources that gave more than they usually do */
    struct share main; /* its stack is NULL if the record kept no source */
};

#define PHASE_BIT(phase) (1U << (phase))

/* The heaviest frames of these phases that reach `least`, without their sources yet. */
GArray *heavy_frames_find(const struct frame_table *table, enum measure measure, double least,
                          unsigned phases, unsigned limit);

/* Fills in `shares`, and then `main` from what the caller has left of those. */
void heavy_frames_load(const struct frame_table *table, enum measure measure, GArray *frames);
void heavy_frames_blame(const struct frame_table *table, enum measure measure, GArray *frames);

#endif
