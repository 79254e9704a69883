/* A staircase is what one source keeps, cycle by cycle, if that grows: its verdict and its size. */
#ifndef REPORT_STAIRS_STAIRCASE_H
#define REPORT_STAIRS_STAIRCASE_H

#include "core/arrays.h"
#include "core/context.h"
#include "finders/stairs/steps.h"

struct amount {
    int64_t count, bytes, gpu_bytes;
};

/* Sizes come from the program, so sums may wrap. */
static inline int64_t wrapping_sum(int64_t start, int64_t more, int64_t times)
{
    return (int64_t)((uint64_t)start + (uint64_t)more * (uint64_t)times);
}

static inline void amount_add(struct amount *sum, struct amount more, int64_t times)
{
    sum->count = wrapping_sum(sum->count, more.count, times);
    sum->bytes = wrapping_sum(sum->bytes, more.bytes, times);
    sum->gpu_bytes = wrapping_sum(sum->gpu_bytes, more.gpu_bytes, times);
}

static inline int64_t amount_size(struct amount amount)
{
    return wrapping_sum(amount.bytes, amount.gpu_bytes, 1);
}

static inline int amount_compare(struct amount a, struct amount b)
{
    return ORDER(amount_size(a), amount_size(b)) ?: ORDER(a.count, b.count);
}

/* By the mark that ends cycle `seen`, what was born in cycle `born` had changed by `amount`. */
struct change {
    unsigned born, seen;
    struct amount amount;
};

struct staircase {
    struct verdict verdict;
    bool is_turnover; /* found by level: old things end, but more or larger ones replace them */
    unsigned cycles, judged, steps;
    struct amount kept; /* at the last mark, without start-up and what is likely to be freed yet */
    struct amount start_up; /* alive too, but from before it began and no part of the growth */
    struct amount gained;   /* from the cycle where it began to the last that was judged */
    /* By cycle, from 1. */
    struct amount *live;      /* at its mark */
    struct amount *survivors; /* born in it, and alive at the last mark */
};

/* NULL unless it grows. No change may be seen after `cycles`, or before its birth. */
struct staircase *staircase_find(const GArray *changes, unsigned cycles,
                                 const struct step_rules *rules);
void staircase_free(struct staircase *staircase);

/* Whether anything from after the first cycle has outlived all that ended: one step, at least. */
bool staircase_has_step(const GArray *changes, unsigned cycles);

#endif
