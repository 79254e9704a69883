/* Folds stacks into columns, as deep as their number allows, and sums the columns into nodes. */
#include "analyses/inference/table.h"

#include "analyses/inference/tally.sql.h"
#include "core/site.h"

#include <string.h>
#include <validate.h>

/* Tuned: the penalty for telling a line's callers apart, by where their paths fork. */
static const double BEYOND_DISPATCHER = 8, IN_ONE_FUNCTION = 1.5, IN_SEVERAL = 0.2;

/* By source position and not by address, so that ties fall the same way in every run. */
static int compare_lines(const struct viz_frame *a, const struct viz_frame *b)
{
    if (a == b || !a || !b)
        return ORDER(a != NULL, b != NULL);
    return g_strcmp0(a->file, b->file)            ?: ORDER(a->line, b->line)
           ?: g_strcmp0(a->function, b->function) ?: g_strcmp0(a->module, b->module)
           ?: ORDER(a->offset, b->offset);
}

static unsigned shared_depth(const struct column *a, const struct column *b)
{
    unsigned depth = 0;
    while (depth < MOST_DEPTH && a->lines[depth] == b->lines[depth])
        depth++;
    return depth;
}

static int compare_columns(const void *left, const void *right)
{
    const struct column *a = left, *b = right;
    unsigned depth = shared_depth(a, b);
    return ORDER(a->is_release, b->is_release)
               ?: depth < MOST_DEPTH ? compare_lines(a->lines[depth], b->lines[depth])
                                     : 0;
}

/* A column for each distinct stack, sorted. */
static GArray *list_stacks(struct table *table, const GPtrArray *tallies)
{
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(struct column));
    EACH_POINTER (const struct tally, tally, tallies) {
        for (unsigned k = 0; k < tally->calls->len; k++) {
            struct call_count call = g_array_index(tally->calls, struct call_count, k);
            int index = table_column_of(table, call);
            if (index < 0) {
                struct column column = {.is_release = call.count < 0, .stack = call.stack};
                site_lines(context_stack(table->context, call.stack), true, column.lines,
                           MOST_DEPTH);
                index = (int)stacks->len;
                g_array_append_val(stacks, column);
                g_hash_table_insert(table->by_stack, call_key(call), GINT_TO_POINTER(index + 1));
            }
            g_array_index(stacks, struct column, index).calls +=
                tally_times_objects(tally, ABS(call.count));
        }
    }
    g_array_sort(stacks, compare_columns);
    return stacks;
}

static bool starts_column(const GArray *stacks, unsigned index, unsigned depth)
{
    const struct column *stack = &g_array_index(stacks, struct column, index);
    return index == 0 || stack->is_release != stack[-1].is_release ||
           shared_depth(stack, stack - 1) < depth;
}

static unsigned count_columns(const GArray *stacks, unsigned depth)
{
    unsigned columns = 0;
    for (unsigned i = 0; i < stacks->len; i++)
        columns += starts_column(stacks, i, depth);
    return columns;
}

/* Paths are cut to keep the columns few, but one line longer if that leaves only a few helpers. */
static unsigned affordable_depth(const GArray *stacks)
{
    enum { USUAL_COLUMNS = 1024, ONLY_HELPERS = 64 };
    unsigned depth = MOST_DEPTH;
    while (count_columns(stacks, depth) > USUAL_COLUMNS)
        depth--;
    return depth + (depth < MOST_DEPTH && count_columns(stacks, depth) < ONLY_HELPERS &&
                    count_columns(stacks, depth + 1) <= MOST_COLUMNS);
}

static void fold_stacks(struct table *table, const GArray *stacks)
{
    unsigned depth = affordable_depth(stacks);
    for (unsigned i = 0; i < stacks->len; i++) {
        const struct column *stack = &g_array_index(stacks, struct column, i);
        if (starts_column(stacks, i, depth)) {
            struct column column = {.is_release = stack->is_release};
            memcpy(column.lines, stack->lines, depth * sizeof *column.lines);
            g_array_append_val(table->columns, column);
        }
        struct column *column = table_column(table, table->columns->len - 1);
        column->calls += stack->calls;
        if (stack->calls >= column->stack_calls) {
            column->stack = stack->stack;
            column->stack_calls = stack->calls;
        }
        struct call_count call = {stack->stack, stack->is_release ? -1 : 1};
        g_hash_table_insert(table->by_stack, call_key(call), GUINT_TO_POINTER(table->columns->len));
    }
}

/* A dispatcher, such as a main loop, has three or more lines that lead to calls of one side. */
static bool is_in_dispatcher(const struct table *table, const struct viz_frame *line,
                             bool is_release)
{
    const struct viz_frame *other = NULL;
    for (unsigned i = 0; i < table->columns->len; i++) {
        const struct column *column = table_column(table, i);
        for (unsigned k = 0; column->is_release == is_release && k < MOST_DEPTH; k++) {
            const struct viz_frame *met = column->lines[k];
            if (!met || met->function != line->function || met == line || met == other)
                continue;
            if (other)
                return true;
            other = met;
        }
    }
    return false;
}

/*
 * That hud leaks through texture_get and map does not is likely. That only one of two calls in hud
 * does is less so, and that it matters who called the main loop, hardly. `depth` is the node's
 * first.
 */
static double penalty_of_fork(const struct table *table, const struct node *node, unsigned depth)
{
    const struct column *first = table_column(table, node->first);
    for (unsigned i = depth + 1; i < node->depth; i++)
        if (first->lines[i] && is_in_dispatcher(table, first->lines[i], node->is_release))
            return BEYOND_DISPATCHER;
    const struct viz_frame *a = first->lines[node->depth];
    const struct viz_frame *b = table_column(table, node->end - 1)->lines[node->depth];
    return a && b && a->function == b->function ? IN_ONE_FUNCTION : IN_SEVERAL;
}

/* Adds a node for each run of columns in [first, end) that agree beyond `depth`. */
static void add_nodes(struct table *table, unsigned first, unsigned end, unsigned depth,
                      double penalty)
{
    for (unsigned next = first + 1; first < end; first = next++) {
        struct column *column = table_column(table, first);
        while (next < end && table_column(table, next)->is_release == column->is_release &&
               shared_depth(column, table_column(table, next)) > depth)
            next++;
        struct node node = {first,
                            next,
                            shared_depth(column, table_column(table, next - 1)),
                            penalty,
                            column->is_release,
                            .counts = g_new0(int64_t, table->rows->len)};
        column->node = table->nodes->len;
        g_array_append_val(table->nodes, node);
        if (next - first > 1)
            add_nodes(table, first, next, node.depth,
                      penalty + penalty_of_fork(table, &node, depth));
    }
}

/* Marks lines such as retain() that most columns go through, since their names tell nothing. */
static void find_helpers(struct table *table)
{
    unsigned sides[2] = {0};
    for (unsigned i = 0; i < table->columns->len; i++)
        sides[table_column(table, i)->is_release]++;
    for (unsigned i = 0; i < table->nodes->len; i++) {
        const struct node *node = table_node(table, i);
        unsigned size = node->end - node->first;
        if (size < 2 || size * 2 < sides[node->is_release])
            continue;
        for (unsigned k = node->first; k < node->end; k++)
            table_column(table, k)->helpers = node->depth;
    }
}

static void fill_leaves(struct table *table)
{
    for (unsigned row = 0; row < table->rows->len; row++) {
        const struct tally *tally = table->rows->pdata[row];
        table->surplus[row] = tally_surplus(tally);
        for (unsigned i = 0; i < tally->calls->len; i++) {
            struct call_count call = g_array_index(tally->calls, struct call_count, i);
            table_leaf(table, table_column_of(table, call))->counts[row] += call.count;
            if (call.count < 0 || !tally->birth || call.stack != tally->birth)
                continue;
            struct column *column = table_column(table, table_column_of(table, call));
            column->is_birth = true;
            column->is_annotated = tally->is_birth_annotated;
        }
    }
}

static bool makes_objects(struct context *context, uint32_t stack)
{
    if (!context->creation_stacks) {
        context->creation_stacks = g_hash_table_new(NULL, NULL);
        EACH_ROW (row, sql_creation_stacks(context->record))
            g_hash_table_add(context->creation_stacks, GUINT_TO_POINTER(row->stack));
    }
    return g_hash_table_contains(context->creation_stacks, GUINT_TO_POINTER(stack));
}

static void mark_creations(struct table *table, const GArray *stacks)
{
    EACH (const struct column, stack, stacks) {
        struct call_count take = {stack->stack, 1};
        if (!stack->is_release && makes_objects(table->context, stack->stack))
            table_column(table, table_column_of(table, take))->is_creation = true;
    }
}

static void sum_nodes(struct table *table)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned row = 0; row < table->rows->len; row++) {
        uint64_t factor = (uint64_t)g_rand_int(random) << 32;
        factor |= g_rand_int(random) | 1;
        for (unsigned i = 0; i < table->nodes->len; i++) {
            struct node *node = table_node(table, i);
            for (unsigned k = node->first; node->end - node->first > 1 && k < node->end; k++)
                node->counts[row] += table_leaf(table, k)->counts[row];
            node->fingerprint += factor * (uint64_t)node->counts[row];
            node->healthy_fingerprint +=
                table->surplus[row] ? 0 : factor * (uint64_t)node->counts[row];
        }
    }
}

struct table *table_new(struct context *context, const GPtrArray *tallies, const GPtrArray *rows)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){context,
                            rows,
                            g_new(int64_t, rows->len),
                            g_array_new(FALSE, FALSE, sizeof(struct column)),
                            g_array_new(FALSE, FALSE, sizeof(struct node)),
                            g_hash_table_new(NULL, NULL)};
    g_autoptr(GArray) stacks = list_stacks(table, tallies);
    fold_stacks(table, stacks);
    add_nodes(table, 0, table->columns->len, 0, 0);
    find_helpers(table);
    fill_leaves(table);
    mark_creations(table, stacks);
    sum_nodes(table);
    VALIDATE(table_flaw(table));
    return table;
}

void table_free(struct table *table)
{
    for (unsigned i = 0; i < table->nodes->len; i++)
        g_free(table_node(table, i)->counts);
    g_array_unref(table->nodes);
    g_array_unref(table->columns);
    g_hash_table_unref(table->by_stack);
    g_free(table->surplus);
    g_free(table);
}
