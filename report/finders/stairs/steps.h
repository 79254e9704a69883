/*
 * Whether a row of steps goes on for ever. A step is what one cycle added for good; by cycle:
 *
 *     1 1 1 1 1 1 1 1 1 1    a leak
 *     9 6 4 2 2 1 1 0 1 0    a cache that fills
 *     5 3 0 2 0 0 0 0 1 0    a high-water mark, such as a pool that grows to its busiest moment
 *
 * In this folder, constants marked "tuned" were set with the thresholds on the stairs benchmark's
 * families, at seeds from 1,000,000 up. Those marked "chosen" are judgements, with no tuning on
 * record. Those named MOST_ only bound the cost or the output.
 */
#ifndef REPORT_STAIRS_STEPS_H
#define REPORT_STAIRS_STEPS_H

#include <stdbool.h>
#include <stdint.h>

/* A weak verdict is a warning, and a strong one an error. */
enum strength { STRENGTH_NONE, STRENGTH_WEAK, STRENGTH_STRONG };

/* The thresholds whose names begin with "stairs.". */
struct step_rules {
    unsigned min_steps, min_equal_cycles, min_uneven_cycles;
    double min_doubling_cycles;
    double min_span, max_equal_chance, max_tail_chance, max_record_chance, max_warning_chance;
    double min_error_score, min_warning_score;
};

struct steps {
    const int64_t *sizes; /* by cycle, from 1; the first is start-up and never a step */
    unsigned judged;      /* the last cycle whose step is known: later blocks may yet be freed */
    unsigned cycles;
};

enum step_shape { STEPS_EQUAL, STEPS_UNEVEN, STEPS_DOUBLING };

struct verdict {
    enum strength strength;
    enum step_shape shape;
    unsigned began; /* the cycle of the first step that counts */
};

struct verdict steps_judge(const struct steps *steps, const struct step_rules *rules);

/* Whether one container's size multiplies at the pace that steady filling would set. */
struct verdict steps_judge_doubling(const struct steps *steps, const struct step_rules *rules);

#endif
