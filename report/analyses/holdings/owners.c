/*
 * A line's references belong to objects of a type if the function that makes those objects takes
 * them, or the one that destroys them releases them, and as large a share of both is left.
 */
#include "analyses/holdings/owners.h"

#include "analyses/probe_evidence.h"
#include "core/site.h"

#include <math.h>

enum { MOST_COMPARISONS = 1000000, MOST_EXAMINED = 1000, MOST_BASES = 3 };

static const double LIKE_SHARES = 2; /* as a ratio */

/* The objects of one type in one process, or the references that one line took there. */
struct stock {
    uint32_t process;
    const char *type;
    const struct viz_frame *line;
    const struct source *example; /* of references */
    const char *constructor;      /* of objects */
    uint32_t end_stack;
    int64_t total, left;
    GArray *objects;
    struct stock *owner;
    uint64_t given;
    GHashTable *holder_types; /* of objects: the types that hold them */
};

static guint hash_stock(const void *key)
{
    const struct stock *stock = key;
    return (g_direct_hash(stock->type) * 31 + g_direct_hash(stock->line)) * 31 + stock->process;
}

static gboolean is_same_stock(const void *left, const void *right)
{
    const struct stock *a = left, *b = right;
    return a->process == b->process && a->type == b->type && a->line == b->line;
}

static void free_stock(void *stock)
{
    g_array_unref(((struct stock *)stock)->objects);
    g_hash_table_unref(((struct stock *)stock)->holder_types);
    g_free(stock);
}

static bool lacks_owner(const struct holdings *holdings, const struct hold *hold)
{
    return hold->holder == NO_INDEX && !hold->is_dead && hold->count &&
           !place_is_global(holdings_place(holdings, hold->place));
}

/* The stock of each source that may matter, or NULL. */
static struct stock **take_stock(const struct holdings *holdings, GPtrArray *stocks)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_stock, is_same_stock);
    struct stock **of_source = g_new0(struct stock *, holdings->sources->len);
    for (uint32_t i = 0; i < holdings->sources->len; i++) {
        struct source *source = source_at(holdings, i);
        struct stock key = {source->process, source->type,
                            .line = source->kind == SOURCE_OBJECTS ? NULL
                                                                   : source_line(holdings, source)};
        if (source->kind == SOURCE_ANONYMOUS || (source->kind != SOURCE_OBJECTS && !key.line))
            continue;
        struct stock *stock = g_hash_table_lookup(known, &key);
        if (!stock) {
            stock = g_memdup2(&key, sizeof key);
            stock->objects = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            stock->holder_types = g_hash_table_new(NULL, NULL);
            g_hash_table_add(known, stock);
            g_ptr_array_add(stocks, stock);
        }
        stock->total += source->total;
        stock->end_stack = stock->end_stack ?: source->end_stack;
        of_source[i] = stock;
    }
    return of_source;
}

/* The user's function `depth` calls out. NULL for the outermost, which all else is in. */
static const char *function_at(struct context *context, uint32_t stack, size_t depth)
{
    const struct viz_frame *lines[MOST_BASES + 2];
    return site_lines(context_stack(context, stack), false, lines, depth + 2) == depth + 2
               ? lines[depth]->function
               : NULL;
}

static bool ran_within(struct context *context, uint32_t inner, const char *function)
{
    const struct viz_stack *stack = context_stack(context, inner);
    for (size_t i = 0; function && i < stack->count; i++)
        if (stack->frames[i]->function == function &&
            (i > 0 || frame_role(stack->frames[i]) == NAME_PLAIN))
            return true;
    return false;
}

/* How far apart their shares are, or infinity if nothing ties them. */
static double misfit(struct context *context, const struct stock *references,
                     const struct stock *owners)
{
    if (owners->line || !owners->left || owners->process != references->process ||
        owners->type == references->type ||
        g_hash_table_contains(owners->holder_types, references->type))
        return INFINITY;
    double ratio = ((double)references->left * (double)owners->total) /
                   ((double)references->total * (double)owners->left);
    bool is_tied =
        ran_within(context, references->example->stack, owners->constructor) ||
        ran_within(context, references->end_stack, function_at(context, owners->end_stack, 0));
    return is_tied ? fabs(log(ratio)) : INFINITY;
}

static void choose_owners(struct context *context, const GPtrArray *stocks)
{
    size_t comparisons = 0;
    for (unsigned i = 0; i < stocks->len && comparisons < MOST_COMPARISONS; i++) {
        struct stock *references = stocks->pdata[i];
        if (references->line &&
            probes_found_holders(context, references->process, references->type))
            continue;
        double least = log(LIKE_SHARES);
        for (unsigned k = 0; references->line && references->left && k < stocks->len; k++) {
            double apart = misfit(context, references, stocks->pdata[k]);
            references->owner = apart < least ? stocks->pdata[k] : references->owner;
            least = MIN(least, apart);
            comparisons++;
        }
    }
}

/* Notes that `function` makes `type`; gives whether it makes no other, as far as is known. */
static bool makes_only(GHashTable *types, const char *function, const char *type)
{
    static const char several[] = "";
    const char *known = g_hash_table_lookup(types, function);
    bool is_only = !known || known == type;
    g_hash_table_insert(types, (void *)function, (void *)(is_only ? type : several));
    return is_only;
}

/*
 * For each source, the function that makes its objects and no other type, or NULL. It may do so
 * through a base class. A call that also takes the first reference, such as track_acquire, makes
 * nothing of its own.
 */
static const char **find_constructors(const struct holdings *holdings)
{
    uint32_t count = holdings->sources->len;
    g_autoptr(GHashTable) takes = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < count; i++)
        if (source_at(holdings, i)->kind == SOURCE_REFERENCES)
            g_hash_table_add(takes, GUINT_TO_POINTER(source_at(holdings, i)->stack));
    const char **constructors = g_new0(const char *, count);
    for (size_t depth = 0; depth <= MOST_BASES; depth++) {
        g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
        g_autofree const char **functions = g_new0(const char *, count);
        for (uint32_t i = 0; i < count; i++) {
            const struct source *source = source_at(holdings, i);
            if (source->kind == SOURCE_OBJECTS && source->type && !constructors[i] &&
                !g_hash_table_contains(takes, GUINT_TO_POINTER(source->stack)) &&
                (functions[i] = function_at(holdings->context, source->stack, depth)))
                makes_only(types, functions[i], source->type);
        }
        for (uint32_t i = 0; i < count; i++)
            if (functions[i] && makes_only(types, functions[i], source_at(holdings, i)->type))
                constructors[i] = functions[i];
    }
    return constructors;
}

static void count_owners(const struct holdings *holdings, struct stock *const *of_source)
{
    g_autofree const char **constructors = find_constructors(holdings);
    for (uint32_t i = 0; i < holdings->objects->len; i++) {
        const struct tracked *object = object_at(holdings, i);
        struct stock *stock = of_source[object->source];
        if (!stock || !object->is_alive || object->origin != ORIGIN_CREATED ||
            !constructors[object->source])
            continue;
        g_array_append_val(stock->objects, i);
        stock->left++;
        stock->constructor = constructors[object->source];
        for (uint32_t k = object->first_hold; k < object->end_hold && stock->left <= MOST_EXAMINED;
             k++)
            if (has_live_holder(hold_at(holdings, k)))
                g_hash_table_add(
                    stock->holder_types,
                    (void *)object_source(holdings, hold_at(holdings, k)->holder)->type);
    }
}

void owners_presume(struct holdings *holdings)
{
    uint32_t first = 0;
    while (first < holdings->holds->len && !lacks_owner(holdings, hold_at(holdings, first)))
        first++;
    if (first == holdings->holds->len)
        return;
    g_autoptr(GPtrArray) stocks = g_ptr_array_new_with_free_func(free_stock);
    g_autofree struct stock **of_source = take_stock(holdings, stocks);
    count_owners(holdings, of_source);
    for (uint32_t i = first; i < holdings->holds->len; i++) {
        const struct hold *hold = hold_at(holdings, i);
        if (of_source[hold->source] && lacks_owner(holdings, hold)) {
            of_source[hold->source]->left += hold->count;
            of_source[hold->source]->example = source_at(holdings, hold->source);
        }
    }
    choose_owners(holdings->context, stocks);
    /* Which object owns which reference is unknown, so they are dealt out in order of age. */
    for (uint32_t i = first; i < holdings->holds->len; i++) {
        struct hold *hold = hold_at(holdings, i);
        struct stock *stock = of_source[hold->source];
        if (!stock || !stock->owner || !lacks_owner(holdings, hold))
            continue;
        const GArray *owners = stock->owner->objects;
        hold->holder = g_array_index(owners, uint32_t, stock->given * owners->len / stock->left);
        hold->is_presumed = true;
        stock->given += hold->count;
    }
}
