/*
 * Inferred blame: which line took the references that never came back, judged from counts alone.
 * With the signs swapped, the same method finds releases that were never taken.
 *
 *                 equip  unequip  draw  end_draw   surplus
 *     object 1      1      -1      3      -3          0      a healthy object
 *     object 2      2      -2      1       0          1      a survivor
 *     object 3      0       0      3      -2          1      a survivor
 *
 * The columns equip and unequip cancel in every row, so they are a "group" and innocent. Of the
 * rest, draw took enough in each row to explain the surplus, so it is the suspect. Counts can also
 * cancel by chance, so this is model selection: each way to explain the table gets a score.
 *
 *     netting.c      sums what a library does within one call
 *     table_build.c  makes the table
 *     groups.c       finds the sets of columns that cancel, with reduction.c
 *     weights.c      scores a group, and a partition of all columns, with similarity.c
 *     suspects.c     ranks the lines that could have left one surplus
 *     births.c       judges the reference that comes with a new object
 *     leaks.c        divides the surplus among several leaks
 *
 * Scores, weights and penalties are natural logarithms of odds: 3 means about 20 to 1. Constants
 * marked "tuned" were set together on seeds 0 to 159 of the blame benchmark, which is measured on
 * other seeds. Those marked "chosen" are judgements, with no tuning on record. Those named MOST_
 * only bound the cost.
 */
#ifndef REPORT_INFERENCE_INFERENCE_H
#define REPORT_INFERENCE_INFERENCE_H

#include "analyses/inference/tally.h"
#include "findings/finding.h"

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
