/*
 * Works modulo a prime, so that nothing is rounded. A "part" is a column of the matrix: the table's
 * columns that agree up to some depth. Each depth is tried, since fewer parts need fewer rows.
 */
#include "analyses/inference/reduction.h"

#include <string.h>

enum { MOST_PARTS = 160 };

static const uint64_t PRIME = 2147483647; /* 2^31 - 1, so products fit in 64 bits */

struct matrix {
    unsigned parts;
    struct column_set closed, members[MOST_PARTS];
    unsigned part_of[MOST_COLUMNS];
    bool has_pivot[MOST_PARTS];
    uint64_t reduced[MOST_PARTS][MOST_PARTS]; /* by pivot */
};

/* By Fermat's little theorem. */
static uint64_t inverse(uint64_t value)
{
    uint64_t result = 1;
    for (uint64_t power = PRIME - 2; power; power >>= 1, value = value * value % PRIME)
        result = power & 1 ? result * value % PRIME : result;
    return result;
}

/* Makes row[pivot] zero with a multiple of `other`, whose pivot is 1. */
static void eliminate(uint64_t *row, const uint64_t *other, unsigned pivot, unsigned parts)
{
    uint64_t factor = row[pivot];
    for (unsigned i = 0; factor && i < parts; i++)
        row[i] = (row[i] + (PRIME - factor) * other[i]) % PRIME;
}

/* Takes the known rows out of `row`, and gives the first part that is left, or `parts`. */
static unsigned reduce(const struct matrix *matrix, uint64_t *row)
{
    unsigned pivot = 0;
    for (unsigned i = 0; i < matrix->parts; i++)
        if (matrix->has_pivot[i])
            eliminate(row, matrix->reduced[i], i, matrix->parts);
    while (pivot < matrix->parts && !row[pivot])
        pivot++;
    return pivot;
}

static void add_row(struct matrix *matrix, uint64_t *row)
{
    unsigned parts = matrix->parts, pivot = reduce(matrix, row);
    if (pivot == parts)
        return;
    uint64_t factor = inverse(row[pivot]);
    for (unsigned i = 0; i < parts; i++)
        matrix->reduced[pivot][i] = row[i] * factor % PRIME;
    for (unsigned i = 0; i < parts; i++)
        if (matrix->has_pivot[i])
            eliminate(matrix->reduced[i], matrix->reduced[pivot], pivot, parts);
    matrix->has_pivot[pivot] = true;
}

/* Joins the open columns that agree up to `depth`. False if they are still too many. */
static bool cut(struct matrix *matrix, const struct table *table, const struct column_set *closed,
                unsigned depth)
{
    /* Most tables are tiny, so only the parts in use are cleared. */
    matrix->parts = 0;
    memset(matrix->part_of, 0, table->columns->len * sizeof *matrix->part_of);
    matrix->closed = *closed;
    const struct column *last = NULL;
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct column *column = table_column(table, i);
        if (set_has(closed, i))
            continue;
        if (!last || last->is_release != column->is_release ||
            memcmp(last->lines, column->lines, depth * sizeof *last->lines) != 0) {
            if (matrix->parts == MOST_PARTS)
                return false;
            matrix->members[matrix->parts] = (struct column_set){0};
            matrix->has_pivot[matrix->parts++] = false;
        }
        matrix->part_of[i] = matrix->parts - 1;
        set_add(&matrix->members[matrix->parts - 1], i);
        last = column;
    }
    for (unsigned i = 0; i < matrix->parts; i++)
        memset(matrix->reduced[i], 0, matrix->parts * sizeof **matrix->reduced);
    return true;
}

static void add_count(const struct matrix *matrix, uint64_t *row, unsigned column, int64_t count)
{
    if (set_has(&matrix->closed, column))
        return;
    uint64_t *value = &row[matrix->part_of[column]];
    *value = (*value + PRIME + (uint64_t)(count % (int64_t)PRIME)) % PRIME;
}

static void add_rows(struct matrix *matrix, const struct table *table, bool only_healthy)
{
    for (unsigned row = 0; row < table->rows->len; row++) {
        if (only_healthy && table->surplus[row])
            continue;
        uint64_t values[MOST_PARTS] = {0};
        for (unsigned i = 0; i < table->columns->len; i++)
            add_count(matrix, values, i, table_leaf(table, i)->counts[row]);
        add_row(matrix, values);
    }
}

/* A part without a pivot is a combination of others. They cancel if each coefficient is -1. */
static void add_sets(const struct matrix *matrix, GArray *sets)
{
    for (unsigned part = 0; part < matrix->parts; part++) {
        struct reduced_set set = {matrix->members[part], 1};
        bool is_group = !matrix->has_pivot[part];
        for (unsigned i = 0; is_group && i < matrix->parts; i++) {
            if (!matrix->reduced[i][part])
                continue;
            is_group = matrix->reduced[i][part] == PRIME - 1;
            set_join(&set.columns, &matrix->members[i]);
            set.parts++;
        }
        if (is_group)
            g_array_append_val(sets, set);
    }
}

GArray *reduce_rows(const struct table *table, const struct column_set *closed,
                    bool only_healthy_rows)
{
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(struct reduced_set));
    g_autofree struct matrix *matrix = g_new(struct matrix, 1);
    unsigned last_parts = 0;
    for (unsigned depth = 1; depth <= MOST_DEPTH && cut(matrix, table, closed, depth); depth++) {
        if (matrix->parts == last_parts)
            continue;
        last_parts = matrix->parts;
        add_rows(matrix, table, only_healthy_rows);
        add_sets(matrix, sets);
    }
    return sets;
}

struct healthy_span {
    struct matrix matrix;
};

struct healthy_span *healthy_span_new(const struct table *table, const struct column_set *closed,
                                      unsigned depth)
{
    g_autofree struct healthy_span *span = g_new(struct healthy_span, 1);
    while (depth > 0 && !cut(&span->matrix, table, closed, depth))
        depth--;
    if (depth == 0)
        return NULL;
    add_rows(&span->matrix, table, true);
    return g_steal_pointer(&span);
}

bool healthy_span_has(const struct healthy_span *span, const struct table *table,
                      const struct tally *tally)
{
    uint64_t values[MOST_PARTS] = {0};
    EACH (const struct call_count, call, tally->calls)
        add_count(&span->matrix, values, (unsigned)table_column_of(table, *call), call->count);
    return reduce(&span->matrix, values) == span->matrix.parts;
}
