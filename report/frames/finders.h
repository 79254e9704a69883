/* The finders of heavy frames and high peaks. */
#ifndef REPORT_FRAMES_FINDERS_H
#define REPORT_FRAMES_FINDERS_H

#include "waste/waste.h"

void find_bursts(const struct history *history, struct findings *findings);
void find_scene_overlap(const struct history *history, struct findings *findings);

#endif
