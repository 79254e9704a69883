/*
 * A tally counts, by stack, the takes and releases on one object that no holder pairs: {equip: 2,
 * unequip: -1}. Their sum is its surplus. An object is healthy if that is 0, and else a survivor.
 */
#ifndef REPORT_INFERENCE_TALLY_H
#define REPORT_INFERENCE_TALLY_H

#include "core/arrays.h"
#include "core/context.h"

struct call_count {
    uint32_t stack;
    int64_t count; /* negative for releases */
};

/* The calls on one object, or on several that had the same ones. */
struct tally {
    GArray *calls;   /* struct call_count; they sum to 0 for a healthy object, else to more */
    GArray *history; /* the latest single calls, oldest first; may be NULL */
    uint32_t birth;  /* the stack of the take that came with the object; 0 if unknown */
    bool is_birth_annotated;
    int64_t objects;
    GArray *portions; /* struct portion: the result, for each of its objects */
};

/* The part of a tally's surplus that one blame answers for. */
struct portion {
    unsigned blame;
    int64_t count;
};

struct tally *tally_new(void);
void tally_free(void *tally);
void tally_add(struct tally *tally, uint32_t stack, int64_t count);
int64_t tally_surplus(const struct tally *tally);

/* The calls on all of its objects, from those on one; cut so that sums cannot wrap. */
int64_t tally_times_objects(const struct tally *tally, int64_t calls);

guint tally_hash(const void *tally);
gboolean tally_equal(const void *left, const void *right);

/* Adds the calls of a column `tally`, multiplied by `sign`. */
void tally_read(struct tally *tally, const char *text, int sign);

/* An object's latest calls; NULL where a move makes their order unclear. */
GArray *tally_load_history(struct context *context, int64_t object);

/* Adds a type's balanced tallies; with `over_released` also the rest, and all signs swapped. */
void tallies_load_balances(struct context *context, const char *type, bool over_released,
                           GPtrArray *tallies);

#endif
