/*
 * Inferred blame: which line made the calls that nothing cancels, judged from counts alone.
 * docs/blame.md describes the method. It speaks of takes that were never released; with the signs
 * swapped it finds releases that were never taken.
 */
#ifndef REPORT_INFERENCE_H
#define REPORT_INFERENCE_H

#include "findings/finding.h"

struct call_count {
    uint32_t stack;
    int64_t count; /* negative for releases */
};

/* The calls on one object, or on several that had the same ones. */
struct tally {
    GArray *calls;   /* struct call_count; they sum to 0 for a healthy object, else to more */
    GArray *history; /* the latest single calls, oldest first; may be NULL */
    int64_t objects;
    GArray *shares; /* struct share: the result, for each of its objects */
};

struct share {
    unsigned blame;
    int64_t count;
};

struct blame {
    uint32_t stack, release_stack; /* 0 if unknown */
    const struct viz_frame *line;
    GPtrArray *suspects; /* frames, starting with `line` */
    enum confidence confidence;
    int64_t takes; /* all that the line made */
};

struct tally *tally_new(void);
void tally_free(void *tally);
void tally_add(struct tally *tally, uint32_t stack, int64_t count);
int64_t tally_surplus(const struct tally *tally);

/* Gives an array of struct blame, and shares each tally's surplus out among them. */
GArray *infer_blame(struct context *context, const GPtrArray *tallies);

#endif
