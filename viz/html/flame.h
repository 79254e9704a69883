/* Merges stacks into the boxes of a flame graph. */
#ifndef VIZ_FLAME_H
#define VIZ_FLAME_H

#include <viz.h>

/* One function, reached by one chain of callers. */
struct flame_box {
    unsigned parent;
    const struct viz_frame *frame; /* any one line of it; NULL for the root */
    int64_t value;
};

/* The part of a box's value that went through one line of its function. */
struct flame_line {
    unsigned box;
    uint32_t line;
    int64_t value;
};

struct flame {
    GArray *boxes; /* struct flame_box: the root, then each after its parent */
    GArray *lines; /* struct flame_line: box by box, the largest first */
    enum viz_type type;
    size_t stacks;
    unsigned merged;   /* boxes that were too small to keep, and count only in their callers */
    int64_t threshold; /* none of those was larger */
};

/* Each row of `table` is a stack and a value. The caller frees both arrays. */
struct flame flame_merge(const struct viz_table *table);

#endif
