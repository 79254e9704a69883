/*
 * Inferred blame: which line made the calls that nothing cancels, judged from counts alone.
 * docs/blame.md describes the method. It speaks of takes that were never released; with the signs
 * swapped it finds releases that were never taken.
 */
#ifndef REPORT_INFERENCE_INFERENCE_H
#define REPORT_INFERENCE_INFERENCE_H

#include "findings/finding.h"
#include "inference/tally.h"

struct blame {
    uint32_t stack, release_stack; /* 0 if unknown */
    const struct viz_frame *line, *release_line;
    GPtrArray *suspects; /* frames, starting with `line` */
    enum confidence confidence;
    int64_t takes; /* all that the line made */
};

/* Gives an array of struct blame, and shares each tally's surplus out among them. */
GArray *infer_blame(struct context *context, const GPtrArray *tallies);

#endif
