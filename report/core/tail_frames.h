/* Works out which functions left a stack by a tail call. */
#ifndef REPORT_TAIL_FRAMES_H
#define REPORT_TAIL_FRAMES_H

#include <glib.h>
#include <record.h>

enum { MOST_TAIL_CALLS = 3 };

struct tail_frames;

struct tail_frames *tail_frames_new(struct record *record);
void tail_frames_free(struct tail_frames *tails);

/*
 * The addresses of the jumps that led from the call at `address` to the function `inner`, or with
 * NULL to the allocator, outermost first. Gives their number: 0 unless there is just one way.
 */
size_t tail_frames_between(const struct tail_frames *tails, int64_t address, const char *inner,
                           int64_t jumps[MOST_TAIL_CALLS]);

#endif
