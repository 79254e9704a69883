/* Finds the variable in which each pointer of a root lies. */
#include "owners/typing.h"

struct numbered_place {
    struct wire_span span;
    uint64_t offset;
    uint32_t variable;
};

/* The pieces of one variable come one after another. */
static uint32_t number_of(struct typing *typing, struct variable variable)
{
    GArray *all = typing->variables;
    const struct variable *last =
        all->len ? &g_array_index(all, struct variable, all->len - 1) : NULL;
    if (!last || last->name != variable.name || last->function != variable.function ||
        last->type != variable.type)
        g_array_append_val(all, variable);
    return all->len - 1;
}

static void add_entry(struct typing *typing, struct root_pointer pointer, uint32_t variable,
                      uint64_t offset)
{
    struct entry entry = {
        variable, pointer.root,    pointer.target,
        offset,   pointer.address, pointer.value - typing->graph->nodes[pointer.target].start};
    g_array_append_val(typing->entries, entry);
}

static int compare_places(const void *left, const void *right)
{
    const struct numbered_place *a = left, *b = right;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

/* Of places that overlap, as a parameter's may with its caller's variable, one is kept. */
static void drop_overlaps(GArray *places)
{
    g_array_sort(places, compare_places);
    struct numbered_place *all = (struct numbered_place *)(void *)places->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < places->len; i++)
        if (!kept || all[i].span.start >= all[kept - 1].span.end)
            all[kept++] = all[i];
    g_array_set_size(places, kept);
}

/* Adds the entries for variables in registers, and gives the places of the others. */
static GArray *number_thread_variables(struct typing *typing, const struct typed_call *calls)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct variable_place));
    variables_list_of_threads(typing->loads, typing->graph, calls, places);
    GArray *in_memory = g_array_new(FALSE, FALSE, sizeof(struct numbered_place));
    for (unsigned i = 0; i < places->len; i++) {
        const struct variable_place *place = &g_array_index(places, struct variable_place, i);
        uint32_t variable = number_of(typing, place->variable);
        uint32_t target = place->address ? NO_NODE : graph_find(typing->graph, place->value);
        struct numbered_place numbered = {
            {place->address, place->address + place->bytes}, place->offset, variable};
        if (place->address)
            g_array_append_val(in_memory, numbered);
        else if (target != NO_NODE)
            add_entry(typing, (struct root_pointer){0, without_tag(place->value), 0, target},
                      variable, place->offset);
    }
    drop_overlaps(in_memory);
    return in_memory;
}

static bool is_in_module(const struct graph *graph, struct root_pointer pointer)
{
    enum root_kind kind = graph_root(graph, pointer.root)->kind;
    return kind == ROOT_GLOBAL || kind == ROOT_MODULE;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->variable > b->variable) - (a->variable < b->variable);
}

void typing_find_entries(struct typing *typing, const struct typed_call *calls)
{
    const struct graph *graph = typing->graph;
    struct variable_place global = {0};
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (!is_in_module(graph, pointer))
            continue;
        if (pointer.address - global.address < global.bytes ||
            variables_find_global(typing->loads, pointer.address, &global))
            add_entry(typing, pointer, number_of(typing, global.variable),
                      pointer.address - global.address);
        else
            add_entry(typing, pointer, NO_VARIABLE, 0);
    }
    g_autoptr(GArray) places = number_thread_variables(typing, calls);
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (is_in_module(graph, pointer))
            continue;
        unsigned index = spans_first_after(places, pointer.address);
        const struct numbered_place *place =
            index < places->len ? &g_array_index(places, struct numbered_place, index) : NULL;
        if (place && span_contains(place->span, pointer.address))
            add_entry(typing, pointer, place->variable,
                      place->offset + pointer.address - place->span.start);
        else
            add_entry(typing, pointer, NO_VARIABLE, 0);
    }
    g_array_sort(typing->entries, compare_entries); /* which is stable */
}
