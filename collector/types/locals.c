/* Finds the variables of each thread. */
#include "types/variables.h"

#include "types/declarations.h"
#include "types/entries.h"
#include "types/index.h"
#include "types/locations.h"
#include "types/made_objects.h"

enum { RED_ZONE_BYTES = 128 };

/* One function of a frame, which may be inlined into another. */
struct level {
    struct type_module *module;
    const struct activation *activation;
    struct made_objects *made_objects;
    const struct code_scope *scope;
    const char *function;
    struct progress progress;
};

static const char *kept(struct type_module *module, const char *text)
{
    return type_commons_keep(module->commons, g_strdup(text));
}

static void add_thread_locals(const struct typed_load *load, const struct graph *graph,
                              GArray *places)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (unsigned i = 0; i < graph->storages->len; i++) {
        struct thread_storage storage = g_array_index(graph->storages, struct thread_storage, i);
        g_array_append_vals(starts, &storage.start, span_contains(load->span, storage.in_module));
    }
    struct type_module *module = load->module;
    GArray *all = starts->len ? type_index_thread_locals(module->index) : NULL;
    for (unsigned i = 0; all && i < all->len; i++) {
        struct static_variable *found = &g_array_index(all, struct static_variable, i);
        struct variable variable = {
            kept(module, die_names_qualified(debug_info_names(module->info), &found->die)),
            .type = type_of(module, &found->die)};
        if (!variable.name || !variable.type || !variable_bytes(variable))
            continue;
        for (unsigned k = 0; k < starts->len; k++) {
            struct variable_place place = {
                variable, .address = g_array_index(starts, uint64_t, k) + found->address,
                .bytes = variable_bytes(variable)};
            g_array_append_val(places, place);
        }
    }
}

/* Such a list names a place only while the variable has a value. */
static bool is_list(Dwarf_Attribute *location)
{
    unsigned form = dwarf_whatform(location);
    return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
           form == DW_FORM_data8;
}

/* Around its first and last instructions, a function has no frame, or still has its caller's base.
 */
static void drop_places_outside(const struct graph_frame *frame, GArray *places, unsigned first)
{
    uint64_t lowest = frame->state.registers[WIRE_STACK_REGISTER] - RED_ZONE_BYTES;
    for (unsigned i = places->len; i-- > first;) {
        uint64_t address = g_array_index(places, struct variable_place, i).address;
        if (address && (address < lowest || address >= frame->cfa))
            g_array_remove_index(places, i);
    }
}

static void add_local(const struct level *level, Dwarf_Die *die, GArray *places)
{
    Dwarf_Attribute location;
    const char *name = dwarf_diename(die);
    /* The compiler's own variables, as for a loop over a range, have names that are reserved. */
    if (!name || g_str_has_prefix(name, "__"))
        return;
    bool has_location = dwarf_attr(die, DW_AT_location, &location);
    if (!(has_location && is_list(&location)) && !progress_has_set(level->progress, die))
        return;
    struct variable variable = {kept(level->module, name), level->function,
                                .type = type_of(level->module, die)};
    if (!variable.type)
        return;
    unsigned first = places->len;
    if (has_location)
        location_of_variable(level->activation, &location, variable, places);
    else if (dwarf_tag(die) == DW_TAG_variable)
        made_objects_find(level->made_objects, level->activation->frame,
                          (struct declaration){level->module, level->scope,
                                               entry_number(die, DW_AT_decl_line), variable},
                          places);
    if (level->activation->frame->state.is_interrupted)
        drop_places_outside(level->activation->frame, places, first);
}

static bool is_running_block(Dwarf_Die *die, uint64_t pc)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_GNU_formal_parameter_pack)
        return true;
    return (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
           (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)) &&
           dwarf_haspc(die, pc) > 0;
}

static void add_block(const struct level *level, Dwarf_Die *block, int depth, GArray *places)
{
    EACH_CHILD (die, block)
        if (dwarf_tag(&die) == DW_TAG_variable || dwarf_tag(&die) == DW_TAG_formal_parameter)
            add_local(level, &die, places);
    EACH_CHILD (die, block)
        if (depth < DEEPEST_ENTRY && is_running_block(&die, level->activation->pc))
            add_block(level, &die, depth + 1, places);
}

/* Paths are told as the user wrote them. */
static bool is_of_library(const char *function)
{
    return g_str_has_prefix(function, "std::") || g_str_has_prefix(function, "__gnu_cxx::");
}

static void add_scope(struct level level, struct code_scope *scope, GArray *places)
{
    if (scope->caller) {
        struct level outer = level;
        outer.progress = progress_of_caller(&scope->die);
        add_scope(outer, scope->caller, places);
    }
    const char *function = die_names_function(debug_info_names(level.module->info), &scope->die);
    if (!function || is_of_library(function))
        return;
    level.scope = scope;
    level.function = kept(level.module, function);
    add_block(&level, &scope->die, 0, places);
}

static void add_frame(const GArray *loads, const struct graph_frame *frame,
                      struct made_objects *made_objects, GArray *places)
{
    const struct typed_load *load = load_around(loads, frame->state.pc);
    if (!load)
        return;
    struct debug_info *info = load->module->info;
    struct activation activation = {frame, .pc = frame->state.pc - load->bias};
    struct code_scope *scope = debug_info_scope(info, activation.pc);
    if (!scope)
        return;
    activation.base = location_of_base(&activation, debug_info_function(info, activation.pc));
    struct level level = {load->module, &activation, made_objects,
                          .progress = progress_at(info, &scope->die, activation.pc)};
    level.progress.is_entering &= frame->state.is_interrupted;
    add_scope(level, scope, places);
}

/*
 * A fiber's stack and a plugin's thread-local variables may lie in a block, where no root points
 * from. Such a place is given as the values of its pointers.
 */
static void add_place(const struct graph *graph, struct variable_place place, GArray *places)
{
    uint32_t node = place.address ? graph_find(graph, place.address) : NO_NODE;
    if (node == NO_NODE || graph->nodes[node].site == ANCHOR_SITE) {
        g_array_append_val(places, place);
        return;
    }
    GRAPH_EACH_EDGE (edge, graph, node) {
        uint64_t inside = graph->nodes[node].start + edge->offset - place.address;
        struct variable_place word = {place.variable, place.offset + inside, 0, sizeof(uint64_t),
                                      0};
        if (inside >= place.bytes)
            continue;
        word.value = graph_edge_address(graph, edge);
        g_array_append_val(places, word);
    }
}

void variables_list_of_threads(const GArray *loads, const struct graph *graph,
                               const struct typed_call *calls, GArray *places)
{
    struct made_objects made_objects = {graph, calls, NULL};
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct variable_place));
    for (unsigned i = 0; i < loads->len; i++)
        add_thread_locals(&g_array_index(loads, struct typed_load, i), graph, found);
    for (unsigned i = 0; graph->frames && i < graph->frames->len; i++)
        add_frame(loads, &g_array_index(graph->frames, struct graph_frame, i), &made_objects,
                  found);
    g_clear_pointer(&made_objects.stack_pointers, g_array_unref);
    for (unsigned i = 0; i < found->len; i++)
        add_place(graph, g_array_index(found, struct variable_place, i), places);
}
