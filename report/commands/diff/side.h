/* One side of a comparison: what each site of a record had at one moment. */
#ifndef REPORT_DIFF_SIDE_H
#define REPORT_DIFF_SIDE_H

#include "core/arrays.h"
#include "core/marks.h"

/* The last three describe a whole run, and are 0 at a mark. */
enum figure { LIVE_BYTES, LIVE_COUNT, PEAK_BYTES, TOTAL_COUNT, TOTAL_BYTES, FIGURES };

enum { LIVE_FIGURES = PEAK_BYTES };

struct figures {
    int64_t of[FIGURES];
};

struct holding {
    enum space space;
    const char *name; /* the type or the pool */
    const char *tag;
    const struct viz_stack *stack;
    struct figures figures;
};

struct side {
    struct context *context;
    struct named_moment moment;
    GHashTable *processes; /* the ids of those that have the moment */
    GArray *holdings;
};

/* `mark` and `occurrence` are as for marks_find. */
struct side *side_new(struct context *context, const char *mark, enum occurrence occurrence,
                      GError **error);
void side_free(struct side *side);

/* Fills `holdings`. With `other`, a side of the same record, only for the processes in both. */
void side_load(struct side *side, const struct side *other, bool whole_run);

static inline void figures_add(struct figures *sum, const struct figures *more, int sign)
{
    for (unsigned i = 0; i < FIGURES; i++)
        sum->of[i] = (int64_t)((uint64_t)sum->of[i] + (uint64_t)more->of[i] * (uint64_t)sign);
}

#endif
