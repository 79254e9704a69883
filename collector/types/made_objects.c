/* Matches the blocks that a frame points at with a declaration, by their stacks and types. */
#include "types/made_objects.h"

#include "types/declarations.h"
#include "types/entries.h"
#include "types/standard.h"

enum { WORD = sizeof(uint64_t) };

struct search {
    struct made_objects *objects;
    struct declaration declaration;
    struct type *object;
    bool is_shared;
    uint32_t found;
    bool is_ambiguous;
};

static bool is_made_by(const struct declaration *declaration, struct typed_call call)
{
    if (call.module != declaration->module)
        return false;
    struct debug_info *info = call.module->info;
    struct code_scope *scope = debug_info_scope(info, call.address), *inlined = NULL;
    for (; scope && scope != declaration->scope; scope = scope->caller)
        inlined = scope;
    return scope && declaration->line == (inlined ? progress_of_caller(&inlined->die)
                                                  : progress_at(info, &scope->die, call.address))
                                             .line;
}

static bool has_type(const struct search *search, const struct typed_call *calls)
{
    struct type *type = allocation_of(calls).type;
    if (!type || (standard_role(type) == STANDARD_BOX) != search->is_shared)
        return false;
    struct type *content = standard_content(type);
    return content && type_starts_with(content, search->object, false);
}

static void try_word(struct search *search, uint64_t word)
{
    const struct graph *graph = search->objects->graph;
    uint32_t node = graph_find(graph, word);
    if (node == NO_NODE || node == search->found)
        return;
    const struct typed_call *calls =
        search->objects->calls + (size_t)graph->nodes[node].site * TYPED_CALLS;
    bool is_made_here = false;
    for (size_t i = 0; i < TYPED_CALLS && !is_made_here; i++)
        is_made_here = is_made_by(&search->declaration, calls[i]);
    if (!is_made_here || !has_type(search, calls))
        return;
    search->is_ambiguous |= search->found != NO_NODE;
    search->found = node;
}

static const GArray *stack_pointers(struct made_objects *objects)
{
    if (objects->stack_pointers)
        return objects->stack_pointers;
    const struct graph *graph = objects->graph;
    objects->stack_pointers = g_array_new(FALSE, FALSE, sizeof(struct root_pointer));
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (graph_root(graph, pointer.root)->kind == ROOT_THREAD)
            g_array_append_val(objects->stack_pointers, pointer);
    }
    return objects->stack_pointers;
}

void made_objects_find(struct made_objects *objects, const struct graph_frame *frame,
                       struct declaration declaration, GArray *places)
{
    struct type *type = declaration.variable.type;
    bool is_shared = has_head(type->bare_name, "shared_ptr");
    if (!type->is_standard || !(is_shared || has_head(type->bare_name, "unique_ptr")) ||
        type->size != (is_shared ? 2 * WORD : WORD))
        return;
    struct search search = {objects, declaration, template_argument(type->module, &type->die, NULL),
                            is_shared, .found = NO_NODE};
    if (!search.object)
        return;
    for (unsigned number = 0; number < WIRE_SAVED_REGISTERS; number++)
        if (wire_frame_knows(&frame->state, number))
            try_word(&search, frame->state.registers[number]);
    const GArray *pointers = stack_pointers(objects);
    struct wire_span slots = {frame->state.registers[WIRE_STACK_REGISTER], frame->cfa};
    for (unsigned i = 0; i < pointers->len; i++) {
        struct root_pointer pointer = g_array_index(pointers, struct root_pointer, i);
        if (pointer.address >= slots.start && pointer.address < slots.end)
            try_word(&search, pointer.value);
    }
    if (search.found == NO_NODE || search.is_ambiguous)
        return;
    /* The second word of a shared_ptr points at the block in which make_shared put the object. */
    struct variable_place place = {declaration.variable, type->size - WORD, .bytes = WORD,
                                   .value = objects->graph->nodes[search.found].start};
    place.variable.may_be_moved = true;
    g_array_append_val(places, place);
}
