/*
 * Tallies as a table: a row for each tally, and a column for each path of the user's lines. The
 * paths of one side (takes or releases) form a trie, innermost line first. If both hud and map call
 * texture_get, there are two columns and three nodes: texture_get, and it under each caller.
 */
#ifndef REPORT_INFERENCE_TABLE_H
#define REPORT_INFERENCE_TABLE_H

#include "analyses/inference/inference.h"

enum { MOST_COLUMNS = 4096, MOST_DEPTH = 7 };

struct column_set {
    uint64_t words[MOST_COLUMNS / 64];
};

struct column {
    const struct viz_frame *lines[MOST_DEPTH]; /* innermost first; NULL past the last */
    bool is_release;
    bool is_birth;       /* it took some survivor's first reference */
    bool is_creation;    /* its stack made objects, whether they survive or not */
    bool is_annotated;   /* of a birth: it is a call of its own beside the creation */
    unsigned helpers;    /* its first lines, which half of the columns of its side go through */
    uint32_t stack;      /* the busiest of its stacks */
    int64_t stack_calls; /* by that stack */
    int64_t calls;       /* in all tallies, also those that have no row */
    unsigned node;
};

/* The columns that share their `depth` innermost lines: a line, with all or some of its callers. */
struct node {
    unsigned first, end;
    unsigned depth;
    double penalty; /* against the idea that only these callers of its line leak */
    bool is_release;
    int64_t *counts; /* by row; negative for releases */
    /*
     * The counts times a random number for each row, summed (as in Freivalds' check). That is
     * linear, so nodes that cancel in every row have fingerprints that sum to 0.
     */
    uint64_t fingerprint;
    uint64_t healthy_fingerprint; /* the same over the rows that have no surplus */
};

struct table {
    struct context *context;
    const GPtrArray *rows; /* struct tally */
    int64_t *surplus;      /* by row */
    GArray *columns;       /* sorted, so that each node is a range */
    GArray *nodes;
    GHashTable *by_stack;
};

/* The columns cover all of `tallies`; `rows` is some or all of them. */
struct table *table_new(struct context *context, const GPtrArray *tallies, const GPtrArray *rows);
void table_free(struct table *table);

/* See validate.h. */
const char *table_flaw(const struct table *table);

/* Its key in `by_stack`: one stack may both take and release. */
static inline void *call_key(struct call_count call)
{
    return GSIZE_TO_POINTER((size_t)call.stack << 1 | (call.count < 0));
}

/* -1 if no tally has such a call. */
int table_column_of(const struct table *table, struct call_count call);

/* The sum of a tally's calls in some columns. */
int64_t table_sum(const struct table *table, const struct tally *tally,
                  const struct column_set *columns);

/* Writes the sum of some columns, for each row. */
void table_sum_rows(const struct table *table, const struct column_set *columns, int64_t *sums);

/* The sum over all objects of a number for each row. */
double table_total(const struct table *table, const int64_t *by_row);
int64_t table_calls(const struct table *table, const struct column_set *columns);

struct column_set table_all_but(const struct table *table, const struct column_set *columns);
struct column_set table_side_of(const struct table *table, const struct column_set *columns,
                                bool is_release);

static inline double table_objects(const struct table *table, unsigned row)
{
    return (double)((const struct tally *)table->rows->pdata[row])->objects;
}

static inline struct column *table_column(const struct table *table, unsigned index)
{
    return &g_array_index(table->columns, struct column, index);
}

/* Its lines, counted from the first above its helpers; NULL past the last. */
static inline const struct viz_frame *column_line(const struct column *column, unsigned index)
{
    return column->helpers + index < MOST_DEPTH ? column->lines[column->helpers + index] : NULL;
}

static inline struct node *table_node(const struct table *table, unsigned index)
{
    return &g_array_index(table->nodes, struct node, index);
}

static inline const struct node *table_leaf(const struct table *table, unsigned column)
{
    return table_node(table, table_column(table, column)->node);
}

static inline bool set_has(const struct column_set *set, unsigned column)
{
    return set->words[column / 64] >> column % 64 & 1;
}

static inline void set_add(struct column_set *set, unsigned column)
{
    set->words[column / 64] |= UINT64_C(1) << column % 64;
}

static inline void set_join(struct column_set *set, const struct column_set *other)
{
    for (size_t i = 0; i < G_N_ELEMENTS(set->words); i++)
        set->words[i] |= other->words[i];
}

static inline bool sets_meet(const struct column_set *a, const struct column_set *b)
{
    uint64_t both = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(a->words); i++)
        both |= a->words[i] & b->words[i];
    return both;
}

static inline bool set_meets_node(const struct column_set *set, const struct node *node)
{
    for (unsigned column = node->first; column < node->end; column++)
        if (set_has(set, column))
            return true;
    return false;
}

#endif
