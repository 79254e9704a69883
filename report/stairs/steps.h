/* Whether a row of steps goes on for ever, or is a warm-up, a cache or a high-water mark. */
#ifndef REPORT_STAIRS_STEPS_H
#define REPORT_STAIRS_STEPS_H

#include <stdbool.h>
#include <stdint.h>

enum strength { STRENGTH_NONE, STRENGTH_WEAK, STRENGTH_STRONG };

/* The thresholds whose names begin with "stairs.". */
struct step_rules {
    unsigned min_steps, min_equal_cycles, min_uneven_cycles;
    double min_span, max_equal_chance, max_tail_chance, max_record_chance, max_warning_chance;
    double min_error_score, min_warning_score;
};

struct steps {
    const int64_t *sizes; /* by cycle, from 1; the first is start-up and never a step */
    unsigned judged;      /* what was born later may yet be freed in the usual way */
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
