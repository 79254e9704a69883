/*
 * A leaked node keeps its children, which then lack just the release that node_free would have
 * made. This finds the releases made under a holder's destructor, leaves their columns out, and
 * tests whether a survivor's row is then a linear combination of the healthy rows.
 */
#include "analyses/inference/destructors.h"

#include "analyses/inference/reduction.h"
#include "core/site.h"

/* A line and its caller, so that a constructor's callers are told apart. */
enum { COMPARED_DEPTH = 2, MOST_ROWS = 1024 };

struct destruction {
    GPtrArray *healthy, *rows;
    struct table *table;
    GHashTable *destructors; /* the functions that release or destroy the type */
    GHashTable *holders;     /* the answers of destruction_add_holder */
    struct column_set by_holders;
    struct healthy_span *span;
    bool has_tried_span;
};

static const struct viz_stack *release_stack(const struct table *table, unsigned index)
{
    const struct column *column = table_column(table, index);
    return context_stack(table->context, column->is_release ? column->stack : 0);
}

static void add_destructor(struct destruction *destruction, const struct viz_stack *stack)
{
    const struct viz_frame *line = site_of(stack);
    if (line && line->function)
        g_hash_table_add(destruction->destructors, (void *)line->function);
}

struct destruction *destruction_new(struct context *context, const char *type,
                                    const GPtrArray *survivors)
{
    struct destruction *destruction = g_new(struct destruction, 1);
    *destruction = (struct destruction){
        g_ptr_array_new_with_free_func(tally_free), g_ptr_array_new(),
        .destructors = g_hash_table_new(NULL, NULL), .holders = g_hash_table_new(NULL, NULL)};
    tallies_load_balances(context, type, false, destruction->healthy);
    for (unsigned i = 0; i < MIN(destruction->healthy->len, MOST_ROWS); i++)
        g_ptr_array_add(destruction->rows, destruction->healthy->pdata[i]);
    g_autoptr(GPtrArray) all = g_ptr_array_copy(destruction->rows, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)survivors, NULL, NULL);
    destruction->table = table_new(context, all, destruction->rows);
    for (unsigned i = 0; i < destruction->table->columns->len; i++)
        add_destructor(destruction, release_stack(destruction->table, i));
    return destruction;
}

void destruction_free(void *data)
{
    struct destruction *destruction = data;
    g_free(destruction->span);
    table_free(destruction->table);
    g_hash_table_unref(destruction->holders);
    g_hash_table_unref(destruction->destructors);
    g_ptr_array_unref(destruction->rows);
    g_ptr_array_unref(destruction->healthy);
    g_free(destruction);
}

void destruction_add_end(struct destruction *destruction, uint32_t stack)
{
    add_destructor(destruction, context_stack(destruction->table->context, stack));
}

static bool is_called_within(const struct viz_stack *stack, GHashTable *functions)
{
    const struct viz_frame *release = site_of(stack);
    bool is_caller = false;
    for (size_t i = 0; i < stack->count; i++) {
        if (is_caller && g_hash_table_contains(functions, stack->frames[i]->function))
            return true;
        is_caller |= stack->frames[i] == release;
    }
    return false;
}

bool destruction_add_holder(struct destruction *held, const struct destruction *holder)
{
    void *known;
    if (g_hash_table_lookup_extended(held->holders, holder, NULL, &known))
        return known;
    bool is_holder = false;
    for (unsigned i = 0; i < held->table->columns->len; i++) {
        if (is_called_within(release_stack(held->table, i), holder->destructors)) {
            set_add(&held->by_holders, i);
            is_holder = true;
        }
    }
    g_hash_table_insert(held->holders, (void *)holder, GINT_TO_POINTER(is_holder));
    return is_holder;
}

bool destruction_explains(struct destruction *held, const struct tally *survivor)
{
    if (!held->has_tried_span)
        held->span = healthy_span_new(held->table, &held->by_holders, COMPARED_DEPTH);
    held->has_tried_span = true;
    return held->span && healthy_span_has(held->span, held->table, survivor);
}
