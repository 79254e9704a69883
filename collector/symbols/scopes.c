/* Indexes a compilation unit's functions, and each function's inlined calls on first use. */
#include "symbols/scopes.h"

#include "symbols/ranges.h"

#include <dwarf.h>
#include <stdbool.h>

enum { DEEPEST_NESTING = 1024 };

/* Most functions lie in namespaces, and lambdas in functions. The bulk of a unit is elsewhere. */
enum search { SEARCHED_NOTHING, SEARCHED_NAMESPACES, SEARCHED_FUNCTIONS, SEARCHED_EVERYTHING };

struct function {
    struct code_scope scope;
    GArray *inlined; /* ranges to indexes of `calls`, each caller before what it calls */
};

struct scopes {
    Dwarf_Die unit;
    enum search search;
    GArray *ranges; /* to indexes of `functions` */
    GPtrArray *functions;
    GPtrArray *calls;
};

static void free_function(void *pointer)
{
    struct function *function = pointer;
    if (function->inlined)
        g_array_unref(function->inlined);
    g_free(function);
}

struct scopes *scopes_new(const Dwarf_Die *unit)
{
    struct scopes *scopes = g_new(struct scopes, 1);
    *scopes = (struct scopes){
        .unit = *unit,
        .ranges = ranges_new(),
        .functions = g_ptr_array_new_with_free_func(free_function),
        .calls = g_ptr_array_new_with_free_func(g_free),
    };
    return scopes;
}

void scopes_free(struct scopes *scopes)
{
    g_array_unref(scopes->ranges);
    g_ptr_array_unref(scopes->functions);
    g_ptr_array_unref(scopes->calls);
    g_free(scopes);
}

bool add_die_ranges(GArray *ranges, Dwarf_Die *die, uint64_t value)
{
    /* In a split unit, dwarf_ranges gives an entry without code the ranges of the whole unit. */
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return false;
    size_t before = ranges->len;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &low, &high)) > 0;)
        ranges_add(ranges, low, high, value);
    return ranges->len > before;
}

static bool is_searched(int tag, enum search search, bool in_function)
{
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
        return true;
    case DW_TAG_subprogram:
    case DW_TAG_lexical_block:
        return search >= SEARCHED_FUNCTIONS;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return in_function || search == SEARCHED_EVERYTHING;
    case DW_TAG_inlined_subroutine:
        return search == SEARCHED_EVERYTHING;
    default:
        return false;
    }
}

static void index_functions(struct scopes *scopes, Dwarf_Die *parent, bool in_function, int depth)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            add_die_ranges(scopes->ranges, &die, scopes->functions->len)) {
            struct function *function = g_new0(struct function, 1);
            function->scope.die = die;
            g_ptr_array_add(scopes->functions, function);
        }
        if (depth < DEEPEST_NESTING && is_searched(tag, scopes->search, in_function))
            index_functions(scopes, &die, in_function || tag == DW_TAG_subprogram, depth + 1);
    }
}

static struct function *find_function(struct scopes *scopes, uint64_t address)
{
    const struct range *range;
    while (!(range = ranges_find(scopes->ranges, address))) {
        if (scopes->search == SEARCHED_EVERYTHING)
            return NULL;
        scopes->search++;
        g_array_set_size(scopes->ranges, 0);
        index_functions(scopes, &scopes->unit, false, 0);
        ranges_sort(scopes->ranges);
    }
    return scopes->functions->pdata[range->value];
}

static void index_calls(struct scopes *scopes, GArray *ranges, Dwarf_Die *parent,
                        struct code_scope *caller, int depth)
{
    if (depth == DEEPEST_NESTING)
        return;
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine) {
            struct code_scope *call = g_new(struct code_scope, 1);
            *call = (struct code_scope){die, caller};
            add_die_ranges(ranges, &die, scopes->calls->len);
            g_ptr_array_add(scopes->calls, call);
            index_calls(scopes, ranges, &die, call, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            index_calls(scopes, ranges, &die, caller, depth + 1);
        }
    }
}

struct code_scope *scopes_find(struct scopes *scopes, uint64_t address)
{
    struct function *function = find_function(scopes, address);
    if (!function)
        return NULL;
    if (!function->inlined) {
        function->inlined = ranges_new();
        index_calls(scopes, function->inlined, &function->scope.die, &function->scope, 0);
    }
    for (size_t i = function->inlined->len; i-- > 0;) {
        const struct range *range = &g_array_index(function->inlined, struct range, i);
        if (range->low <= address && address < range->high)
            return scopes->calls->pdata[range->value];
    }
    return &function->scope;
}
