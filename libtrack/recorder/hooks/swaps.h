/* Ends a frame at each buffer swap, for as long as the program marks none itself. */
#ifndef RECORDER_SWAPS_H
#define RECORDER_SWAPS_H

/* The program has annotations, so its first swaps may be followed by a frame of its own. */
void swaps_expect_own_frames(void);

void swaps_stop(void);

#endif
