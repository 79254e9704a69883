/*
 * Types spread from what is sure, which is allocation stacks, vtables and variables, along the
 * pointers. Each claim is checked against the block's size and against where it has pointers.
 */
#include "owners/spread.h"

#include "types/standard.h"

enum {
    WORD = sizeof(uint64_t),
    CHECKED_POINTERS = 32,
    LONGEST_HEADER = 32, /* of an allocator, or the count before an array from new[] */
    /* A struct that starts with another is seldom this many times as large. */
    SURELY_AN_ARRAY = 16,
};

struct type_number {
    uint64_t key;
    uint32_t number;
};

void type_knowledge_init(struct type_knowledge *knowledge)
{
    enum { STRING_CHUNK_BYTES = 1 << 16 };
    *knowledge = (struct type_knowledge){.commons.strings = g_string_chunk_new(STRING_CHUNK_BYTES),
                                         .tags = MAP_OF(struct known_tag),
                                         .allocations = MAP_OF(struct known_allocation)};
    knowledge->fields = fields_new(&knowledge->commons);
}

void type_knowledge_clear(struct type_knowledge *knowledge)
{
    fields_free(knowledge->fields);
    map_clear(&knowledge->tags);
    map_clear(&knowledge->allocations);
    g_string_chunk_free(knowledge->commons.strings);
}

static const char *name_for_users(struct typing *typing, const struct block_type *type)
{
    struct type *content = standard_content(type->type);
    if (type->evidence == EVIDENCE_PREFIX || !content || !type_name(content))
        return NULL;
    /* Buckets and control blocks are nothing that users wrote. */
    enum standard_role inner =
        standard_role(content->kind == TYPE_POINTER ? type_target(content) : content);
    if (inner == STANDARD_LINKS || inner == STANDARD_COUNTS)
        return NULL;
    return type->is_array && !type->is_storage
               ? type_commons_keep(&typing->knowledge->commons,
                                   g_strconcat(content->name, "[]", NULL))
               : content->name;
}

uint32_t typing_number_of(struct typing *typing, struct block_type type)
{
    uint64_t key =
        key_of_two((uintptr_t)type.type, (uint64_t)type.evidence << 16 | type.header << 8 |
                                             type.is_array << 1 | type.is_storage);
    struct type_number *known = map_insert(&typing->type_numbers, key);
    if (!known->number) {
        type.is_storage |= standard_role(type.type) == STANDARD_COUNTS;
        type.name = name_for_users(typing, &type);
        type.looks_counted = !type.is_array && !type.is_storage && type_looks_counted(type.type);
        known->number = g_array_append_val(typing->types, type)->len - 1;
    }
    return known->number;
}

void spread_assign(struct spread *spread, uint32_t node, uint32_t number)
{
    const struct graph *graph = spread->typing->graph;
    spread->typing->of_block[node] = number;
    if (graph->first_edge[node] < graph->first_edge[node + 1])
        g_array_append_val(spread->queue, node);
}

struct fit {
    unsigned hits, misses, hits_past_first;
};

/* How the first pointers of a block fall on the fields of a type. Padding may have stale ones. */
static struct fit try_on(const struct typing *typing, uint32_t node, const struct block_type *type)
{
    struct fit fit = {0};
    GRAPH_EACH_EDGE (edge, typing->graph, node) {
        enum field_role role = typing_field_at(typing, type, edge->offset)->role;
        fit.misses += role == FIELD_BYTES;
        fit.hits += role > FIELD_WORD;
        fit.hits_past_first += role > FIELD_WORD && edge->offset >= type->header + type->type->size;
        if (edge - typing->graph->edges - typing->graph->first_edge[node] >= CHECKED_POINTERS)
            break;
    }
    return fit;
}

bool typing_is_plausible(const struct typing *typing, uint32_t node, const struct block_type *type)
{
    struct fit fit = try_on(typing, node, type);
    return fit.misses <= fit.hits;
}

/* Objects of several kinds may share such a header, and their pointers then fall on its link. */
static bool starts_with_link(const struct typing *typing, struct type *type)
{
    const struct field *first = fields_at(typing->knowledge->fields, type, 0);
    return first->role == FIELD_RAW && !first->other && types_are_same(first->pointee, type);
}

/* From where the pointer leads. */
static uint64_t bytes_as_array(const struct typing *typing, const struct type *type,
                               struct pointer pointer)
{
    uint64_t bytes = typing->graph->nodes[pointer.target].bytes;
    return graph_bytes_near(typing->graph, pointer.target,
                            bytes - (bytes - pointer.inside) % type->size) -
           pointer.inside;
}

/* What a pointer to `type` says about a block that is not just one of those. */
static struct block_type larger_block(const struct typing *typing, struct type *type,
                                      struct pointer pointer)
{
    uint64_t bytes = bytes_as_array(typing, type, pointer);
    bool follows_count = pointer.inside == WORD && type_has_destructor(type); /* from new[] */
    struct block_type array = {type,
                               pointer.inside && !follows_count ? EVIDENCE_PREFIX : EVIDENCE_ARRAY,
                               (uint8_t)pointer.inside, .is_array = true};
    if (type->kind < TYPE_STRUCT)
        return bytes % type->size || pointer.inside ? (struct block_type){0} : array;
    bool is_cell = graph_site(typing->graph, typing->graph->nodes[pointer.target].site)->has_cells;
    if (!pointer.inside && (is_cell || type_has_open_end(type)))
        return (struct block_type){type, EVIDENCE_ARRAY, .is_array = false};
    struct fit fit =
        bytes % type->size ? (struct fit){.misses = 1} : try_on(typing, pointer.target, &array);
    if (bytes > type->size && !fit.misses &&
        ((fit.hits_past_first > 1 && !starts_with_link(typing, type)) ||
         bytes / type->size >= SURELY_AN_ARRAY))
        return array;
    return (struct block_type){type, EVIDENCE_PREFIX, (uint8_t)pointer.inside, .is_array = false};
}

static struct block_type claimed_type(const struct typing *typing, const struct field *field,
                                      struct pointer pointer)
{
    struct type *type = field->pointee;
    uint64_t bytes = typing->graph->nodes[pointer.target].bytes;
    if (pointer.inside > LONGEST_HEADER || pointer.inside % WORD ||
        bytes < pointer.inside + type->size)
        return (struct block_type){0};
    if (field->role == FIELD_BUFFER && bytes_as_array(typing, type, pointer) % type->size == 0)
        return (struct block_type){type, EVIDENCE_POINTER, (uint8_t)pointer.inside,
                                   .is_array = true, .is_storage = true};
    if (graph_bytes_near(typing->graph, pointer.target, pointer.inside + type->size) ==
            type->size &&
        type->kind >= TYPE_STRUCT)
        return (struct block_type){type, EVIDENCE_POINTER, .is_array = false};
    return larger_block(typing, type, pointer);
}

static bool is_better(const struct block_type *claim, const struct block_type *known)
{
    if (claim->evidence != known->evidence)
        return claim->evidence > known->evidence;
    if (claim->evidence == EVIDENCE_PREFIX)
        return claim->header <= known->header && claim->type->size > known->type->size;
    return !types_are_same(claim->type, known->type) && claim->type->size >= known->type->size &&
           type_starts_with(claim->type, known->type, true) &&
           !type_starts_with(known->type, claim->type, true);
}

static bool contradicts(const struct block_type *claim, const struct block_type *known)
{
    return claim->evidence == EVIDENCE_POINTER && known->evidence == EVIDENCE_POINTER &&
           known->name && !known->is_storage && type_name(claim->type) &&
           !type_starts_with(known->type, claim->type, true);
}

/* The first object in an arena looks like a struct with a long tail, but the arena has bytes. */
static bool may_be_arena(const struct block_type *bytes, const struct block_type *other)
{
    return bytes->type && bytes->type->size == 1 && other->evidence == EVIDENCE_ARRAY &&
           !other->is_array;
}

static void claim(struct spread *spread, const struct field *field, struct pointer pointer)
{
    struct typing *typing = spread->typing;
    struct block_type known = *typing_of(typing, pointer.target);
    bool may_claim =
        field->role == FIELD_RAW || field->role == FIELD_STRONG || field->role == FIELD_BUFFER;
    if (!may_claim || !field->pointee || !field->pointee->size ||
        known.evidence >= EVIDENCE_CONFLICT ||
        (known.type == field->pointee && known.evidence != EVIDENCE_LIKENESS))
        return;
    struct block_type type = claimed_type(typing, field, pointer);
    if (!known.is_storage && (may_be_arena(&type, &known) || may_be_arena(&known, &type))) {
        typing->of_block[pointer.target] =
            typing_number_of(typing, (struct block_type){.evidence = EVIDENCE_CONFLICT});
        return;
    }
    /* Any memory may be pointed at as characters. */
    bool is_bytes = field->pointee->size == 1 && field->role != FIELD_BUFFER;
    if (!type.type || type.evidence < known.evidence ||
        (is_bytes && known.evidence > EVIDENCE_PREFIX) ||
        (!type.is_storage && !typing_is_plausible(typing, pointer.target, &type)))
        return;
    if (is_bytes)
        type.evidence = EVIDENCE_LIKENESS;
    if (is_better(&type, &known))
        spread_assign(spread, pointer.target, typing_number_of(typing, type));
    else if (contradicts(&type, &known))
        typing->of_block[pointer.target] =
            typing_number_of(typing, (struct block_type){.evidence = EVIDENCE_CONFLICT});
}

static void follow_pointers(struct spread *spread)
{
    const struct typing *typing = spread->typing;
    const struct graph *graph = typing->graph;
    for (unsigned i = 0; i < spread->queue->len; i++) {
        uint32_t node = g_array_index(spread->queue, uint32_t, i);
        /* What an expired object pointed at may by now be something else. */
        if (standard_role(typing_of(typing, node)->type) == STANDARD_BOX &&
            !typing->graph->nodes[node].owners)
            continue;
        for (struct edge_walk walk = edge_walk_begin(graph, node); edge_walk_next(&walk);) {
            __builtin_prefetch(
                &typing->of_block[graph->edges[graph_edge_ahead(graph, walk.edge)].target]);
            if (typing_of(typing, walk.pointer.target)->evidence < EVIDENCE_CONFLICT)
                claim(spread, typing_field_in(typing, node, walk.pointer), walk.pointer);
        }
    }
    g_array_set_size(spread->queue, 0);
}

static void type_by_vtables(struct spread *spread)
{
    struct typing *typing = spread->typing;
    const struct graph *graph = typing->graph;
    uint32_t node = 0;
    for (unsigned i = 0; graph->tags && i < graph->tags->len; i++) {
        struct tag tag = g_array_index(graph->tags, struct tag, i);
        while (node < graph->count && graph->nodes[node].start < tag.address)
            node++;
        if (node == graph->count || graph->nodes[node].start != tag.address ||
            typing->of_block[node])
            continue;
        struct type *type = typing_tag(typing, tag.value, true);
        if (type && type->size == graph_bytes_near(graph, node, type->size))
            spread_assign(
                spread, node,
                typing_number_of(typing, (struct block_type){type, .evidence = EVIDENCE_VTABLE}));
    }
}

static void type_by_variables(struct spread *spread)
{
    const struct typing *typing = spread->typing;
    for (unsigned i = 0; i < typing->entries->len; i++) {
        const struct entry *entry = &g_array_index(typing->entries, struct entry, i);
        claim(spread, typing_field_of(typing, entry),
              (struct pointer){entry->address, entry->target, entry->inside});
    }
}

void typing_find(struct typing *typing, const struct typed_call *calls)
{
    const struct graph *graph = typing->graph;
    typing->knowledge->commons.loads = typing->loads;
    typing->of_block = g_new0(uint32_t, graph->count);
    ask_for_huge_pages(typing->of_block, graph->count * sizeof *typing->of_block);
    typing->types = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct block_type)), 1);
    typing->type_numbers = MAP_OF(struct type_number);
    typing->variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    typing->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    typing_find_entries(typing, calls);

    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct spread spread = {typing, queue};
    type_by_stacks(&spread, calls);
    type_by_vtables(&spread);
    type_by_variables(&spread);
    follow_pointers(&spread);
    type_by_likeness(&spread);
    follow_pointers(&spread);
}

void typing_clear(struct typing *typing)
{
    g_free(typing->of_block);
    g_array_unref(typing->types);
    map_clear(&typing->type_numbers);
    g_array_unref(typing->variables);
    g_array_unref(typing->entries);
}
