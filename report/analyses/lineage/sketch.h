/* The neighbourhood of some objects, small enough to read: like things are one knot. */
#ifndef REPORT_LINEAGE_SKETCH_H
#define REPORT_LINEAGE_SKETCH_H

#include "analyses/holdings/holdings.h"

enum knot_kind { KNOT_OBJECTS, KNOT_HOLDERS, KNOT_OTHERS };

struct knot {
    enum knot_kind kind;
    GArray *members;         /* objects */
    const struct hold *hold; /* for holders that are not objects: one of their references */
    int64_t count, bytes;
    unsigned distance; /* 0 for the chosen objects */
    bool is_dead;
    bool was_forced;           /* dead although it was still held, as when its table was freed */
    bool looks_up, looks_down; /* whether its holders, and what it holds, are followed */
};

/* `from` holds `to`, or is its parent. */
struct tie {
    unsigned from, to;
    const struct hold *hold; /* one of its references; NULL for a parent */
    const struct viz_frame *line;
    int64_t count;
    bool is_guilty;
};

struct sketch {
    struct holdings *holdings;
    GPtrArray *knots;
    GArray *ties;
};

struct sketch_limits {
    unsigned objects; /* more chosen objects than this are merged */
    unsigned depth;   /* steps from a chosen object */
    unsigned fan;     /* ties of a knot in each direction */
    unsigned knots;
};

struct sketch *sketch_new(struct holdings *holdings, const GArray *chosen,
                          struct sketch_limits limits);
void sketch_free(struct sketch *sketch);

static inline struct knot *sketch_knot(const struct sketch *sketch, unsigned index)
{
    return sketch->knots->pdata[index];
}

static inline uint32_t knot_example(const struct knot *knot)
{
    return g_array_index(knot->members, uint32_t, 0);
}

/* Otherwise it stands for references, or for several ties that had no room. */
static inline bool tie_is_parenthood(const struct sketch *sketch, const struct tie *tie)
{
    return !tie->hold && sketch_knot(sketch, tie->from)->kind != KNOT_OTHERS &&
           sketch_knot(sketch, tie->to)->kind != KNOT_OTHERS;
}

int64_t knot_references(const struct sketch *sketch, const struct knot *knot);

#endif
