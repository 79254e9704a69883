/* One side of a comparison: what each site of a record had at one moment. */
#ifndef REPORT_DIFF_SIDE_H
#define REPORT_DIFF_SIDE_H

#include "core/arrays.h"
#include "core/context.h"

/* The last three describe a whole run, and are 0 at a mark. */
enum figure { LIVE_BYTES, LIVE_COUNT, PEAK_BYTES, TOTAL_COUNT, TOTAL_BYTES, FIGURES };

struct figures {
    int64_t of[FIGURES];
};

struct holding {
    const char *space; /* "heap", "mapping", "pool", "objects" or "references" */
    const char *name;  /* the type or the pool */
    const char *tag;
    const struct viz_stack *stack;
    struct figures figures;
};

enum { AT_START = 0, AT_END = -1 };

struct side {
    struct context *context;
    const char *moment;    /* for people: "menu#3", "end" */
    GHashTable *snapshots; /* by process: a snapshot's id, AT_START or AT_END */
    bool is_at_end;
    GArray *holdings;
};

enum occurrence { FIRST_OCCURRENCE, LAST_OCCURRENCE };

/* `mark` is NAME, NAME#N, NAME#-N, "start" or "end". A bare name means `occurrence`. */
struct side *side_new(struct context *context, const char *mark, enum occurrence occurrence,
                      GError **error);
void side_free(struct side *side);

/* Fills `holdings`. With `other`, a side of the same record, only for the processes in both. */
void side_load(struct side *side, const struct side *other, bool whole_run);

/* The name of the most marks, cycles first; NULL if no name occurs twice. */
const char *side_usual_mark(struct context *context);

static inline void figures_add(struct figures *sum, const struct figures *more, int sign)
{
    for (unsigned i = 0; i < FIGURES; i++)
        sum->of[i] = (int64_t)((uint64_t)sum->of[i] + (uint64_t)more->of[i] * (uint64_t)sign);
}

#endif
