/* Aligns lines in order, by what they allocate. */
#include "commands/diff/align.h"

enum { MOST_ALIGNED = 1 << 20 };

static uint64_t position_of(const struct pair *line)
{
    const struct viz_frame *site = line->sites[BEFORE] ?: line->sites[AFTER];
    return site ? site->line ?: site->offset : 0;
}

static int in_line_order(const void *a, const void *b)
{
    return ORDER(position_of(*(struct pair *const *)a), position_of(*(struct pair *const *)b));
}

static double block_size(const struct figures *figures)
{
    const int64_t *of = figures->of;
    return of[TOTAL_COUNT] ? (double)of[TOTAL_BYTES] / (double)of[TOTAL_COUNT]
                           : (double)of[LIVE_BYTES] / (double)MAX(of[LIVE_COUNT], 1);
}

/* 0 if they cannot be one line. */
static unsigned likeness(const struct pair *before, const struct pair *after, bool is_same_build)
{
    bool is_in_place = position_of(before) == position_of(after);
    if (is_same_build)
        return is_in_place;
    const struct figures *a = &before->figures[BEFORE], *b = &after->figures[AFTER];
    return 4 + is_in_place + 3 * (block_size(a) == block_size(b)) +
           (a->of[TOTAL_COUNT] == b->of[TOTAL_COUNT]) + (a->of[LIVE_COUNT] == b->of[LIVE_COUNT]);
}

static struct pair *join(struct pair *before, struct pair *after)
{
    after->figures[BEFORE] = before->figures[BEFORE];
    after->sites[BEFORE] = before->sites[BEFORE];
    if (before->stack_weight > after->stack_weight)
        after->stack = before->stack;
    g_free(before);
    return after;
}

/* The alignment with the most likeness in all, as for the longest common subsequence. */
void lines_align(const struct function *function, bool is_same_build, GPtrArray *pairs)
{
    g_ptr_array_sort(function->lines[BEFORE], in_line_order);
    g_ptr_array_sort(function->lines[AFTER], in_line_order);
    struct pair **before = (struct pair **)function->lines[BEFORE]->pdata;
    struct pair **after = (struct pair **)function->lines[AFTER]->pdata;
    size_t rows = function->lines[BEFORE]->len, columns = function->lines[AFTER]->len;
    size_t width = columns + 1, row = 0, column = 0;
    g_autofree unsigned *best =
        rows * columns <= MOST_ALIGNED ? g_new0(unsigned, (rows + 1) * width) : NULL;
    for (size_t i = rows; best && i-- > 0;) {
        for (size_t k = columns; k-- > 0;) {
            unsigned *cell = &best[i * width + k];
            *cell = MAX(cell[1], cell[width]);
            *cell = MAX(*cell, cell[width + 1] + likeness(before[i], after[k], is_same_build));
        }
    }
    while (row < rows && column < columns) {
        const unsigned *cell = best ? &best[row * width + column] : NULL;
        int order = in_line_order(&before[row], &after[column]);
        if (cell)
            order = *cell == cell[width] ? -1 : *cell == cell[1];
        g_ptr_array_add(pairs, order < 0   ? before[row]
                               : order > 0 ? after[column]
                                           : join(before[row], after[column]));
        row += order <= 0;
        column += order >= 0;
    }
    while (row < rows)
        g_ptr_array_add(pairs, before[row++]);
    while (column < columns)
        g_ptr_array_add(pairs, after[column++]);
}
