/* Goes outward past the functions that give `void *`, to the first that knows what it wants. */
#include "types/allocations.h"

#include "types/entries.h"
#include "types/tags.h"

static struct type *pointee_of(struct type_module *module, Dwarf_Die *die)
{
    struct type *type = type_of(module, die);
    return type && type->kind == TYPE_POINTER ? type_target(type) : NULL;
}

static bool gives_untyped_memory(struct type_module *module, Dwarf_Die *function)
{
    struct type *result = type_of(module, function);
    return result && result->kind == TYPE_POINTER && !type_target(result);
}

/* As in `struct mesh *mesh = malloc(...)`. */
static struct type *pointee_declared_on(struct type_module *module, Dwarf_Die *scope, uint64_t line,
                                        int depth)
{
    struct type *found = NULL;
    EACH_CHILD (die, scope) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable && entry_number(&die, DW_AT_decl_line) == line)
            found = pointee_of(module, &die);
        else if (tag == DW_TAG_lexical_block && depth < DEEPEST_ENTRY)
            found = pointee_declared_on(module, &die, line, depth + 1);
        if (found)
            break;
    }
    return found;
}

static struct allocation sure_allocation(struct type_module *module, Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    struct type *type = pointee_of(module, function);
    if (type && (has_head(name, "allocate") || has_head(name, "_M_allocate")))
        return (struct allocation){ALLOCATES_ELEMENTS, .type = type};
    if ((has_head(name, "make_unique") || has_head(name, "make_unique_for_overwrite")) &&
        (type = template_argument(module, function, NULL)))
        return type->kind == TYPE_ARRAY
                   ? (struct allocation){ALLOCATES_ARRAY, .type = type_target(type)}
                   : (struct allocation){ALLOCATES_OBJECT, .type = type};
    if (name && name[0] == '_' && (type = type_managed_by(module, function)))
        return (struct allocation){ALLOCATES_OBJECT, .type = type};
    return (struct allocation){0};
}

/* A constructor may get its memory from one for a header, so what is further out must be larger. */
static void add_likely(struct allocation *allocation, struct type *type, uint64_t larger_than)
{
    for (size_t i = 0;
         type && type->kind >= TYPE_STRUCT && type->size > larger_than && i < LIKELY_TYPES; i++)
        if (types_are_same(allocation->likely[i] = allocation->likely[i] ?: type, type))
            return;
}

/* As in `new Mesh`, if that constructor was inlined. */
static void add_constructed(struct allocation *allocation, struct type_module *module,
                            Dwarf_Die *scope, uint64_t line, int depth)
{
    EACH_CHILD (die, scope) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_lexical_block && depth < DEEPEST_ENTRY)
            add_constructed(allocation, module, &die, line, depth + 1);
        if (tag != DW_TAG_inlined_subroutine || entry_number(&die, DW_AT_call_line) != line)
            continue;
        struct type *type = class_of_method(module, &die);
        if (type && !type->is_standard && has_head(type->bare_name, dwarf_diename(&die) ?: "?"))
            add_likely(allocation, type, 0);
    }
}

/* False once the block can no longer be what the function gives to its caller. */
static bool consider(struct allocation *allocation, struct type_module *module, Dwarf_Die *function,
                     uint64_t line)
{
    struct type *result = pointee_of(module, function);
    uint64_t largest = 0;
    for (size_t i = 0; i < LIKELY_TYPES && allocation->likely[i]; i++)
        largest = MAX(largest, allocation->likely[i]->size);
    add_likely(allocation, pointee_declared_on(module, function, line, 0), largest);
    add_likely(allocation, result, largest);
    if (!largest)
        add_constructed(allocation, module, function, line, 0);
    return result && result->kind >= TYPE_STRUCT;
}

static uint64_t line_at(struct type_module *module, uint64_t address)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
    debug_info_frames(module->info, address, frames);
    return frames->len ? g_array_index(frames, struct source_frame, 0).line : 0;
}

struct allocation allocation_of(const struct typed_call calls[TYPED_CALLS])
{
    struct allocation found = {0};
    for (const struct typed_call *call = calls; call < calls + TYPED_CALLS; call++) {
        struct type_module *module = call->module;
        struct code_scope *scope = module ? debug_info_scope(module->info, call->address) : NULL;
        if (!scope)
            break;
        for (struct code_scope *callee = NULL; scope; callee = scope, scope = scope->caller) {
            if (gives_untyped_memory(module, &scope->die))
                continue;
            if (!found.likely[0] && (found = sure_allocation(module, &scope->die)).kind)
                return found;
            uint64_t line = callee ? entry_number(&callee->die, DW_AT_call_line)
                                   : line_at(module, call->address);
            if (!consider(&found, module, &scope->die, line))
                return found;
        }
    }
    return found;
}
