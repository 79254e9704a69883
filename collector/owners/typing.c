/*
 * Types spread from what is sure, which is allocation stacks, vtables and variables, along the
 * pointers. Each claim is checked against the block's size and against where it has pointers.
 */
#include "owners/typing.h"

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

struct known_allocation {
    uint64_t key; /* 1 + the stack */
    struct allocation allocation;
};

struct spread {
    struct typing *typing;
    GArray *queue; /* of nodes whose pointers have not been followed with their present type */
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

static uint32_t number_of(struct typing *typing, struct block_type type)
{
    uint64_t key =
        key_of_two((uintptr_t)type.type, (uint64_t)type.evidence << 16 | type.header << 8 |
                                             type.is_array << 1 | type.is_storage);
    struct type_number *known = map_insert(&typing->type_numbers, key);
    if (!known->number) {
        type.is_storage |= standard_role(type.type) == STANDARD_COUNTS;
        type.name = name_for_users(typing, &type);
        known->number = g_array_append_val(typing->types, type)->len - 1;
    }
    return known->number;
}

static void assign(struct spread *spread, uint32_t node, uint32_t number)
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

static bool is_plausible(const struct typing *typing, uint32_t node, const struct block_type *type)
{
    struct fit fit = try_on(typing, node, type);
    return fit.misses <= fit.hits;
}

/* What a pointer to `type` says about a block that is not just one of those. */
static struct block_type larger_block(const struct typing *typing, struct type *type,
                                      struct pointer pointer)
{
    uint64_t bytes = typing->graph->nodes[pointer.target].bytes - pointer.inside;
    struct block_type array = {type, pointer.inside ? EVIDENCE_PREFIX : EVIDENCE_ARRAY,
                               (uint8_t)pointer.inside, .is_array = true};
    if (type->kind < TYPE_STRUCT)
        return bytes % type->size || pointer.inside ? (struct block_type){0} : array;
    if (!pointer.inside && type_has_open_end(type))
        return (struct block_type){type, EVIDENCE_ARRAY, .is_array = false};
    struct fit fit =
        bytes % type->size ? (struct fit){.misses = 1} : try_on(typing, pointer.target, &array);
    if (bytes > type->size && !fit.misses &&
        (fit.hits_past_first > 1 || bytes / type->size >= SURELY_AN_ARRAY))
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
    if (field->role == FIELD_BUFFER && (bytes - pointer.inside) % type->size == 0)
        return (struct block_type){type, EVIDENCE_POINTER, (uint8_t)pointer.inside, true, true,
                                   NULL};
    if (bytes == type->size && type->kind >= TYPE_STRUCT)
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
    /* Any memory may be pointed at as characters. */
    bool is_bytes = field->pointee->size == 1 && field->role != FIELD_BUFFER;
    if (!type.type || type.evidence < known.evidence ||
        (is_bytes && known.evidence > EVIDENCE_PREFIX) ||
        (!type.is_storage && !is_plausible(typing, pointer.target, &type)))
        return;
    if (is_bytes)
        type.evidence = EVIDENCE_LIKENESS;
    if (is_better(&type, &known))
        assign(spread, pointer.target, number_of(typing, type));
    else if (contradicts(&type, &known))
        typing->of_block[pointer.target] =
            number_of(typing, (struct block_type){.evidence = EVIDENCE_CONFLICT});
}

static void follow_pointers(struct spread *spread)
{
    const struct typing *typing = spread->typing;
    while (spread->queue->len) {
        uint32_t node = g_array_index(spread->queue, uint32_t, spread->queue->len - 1);
        g_array_set_size(spread->queue, spread->queue->len - 1);
        /* What an expired object pointed at may by now be something else. */
        if (standard_role(typing_of(typing, node)->type) == STANDARD_BOX &&
            typing->graph->nodes[node].counts_no_owner)
            continue;
        for (struct edge_walk walk = edge_walk_begin(typing->graph, node); edge_walk_next(&walk);)
            if (typing_of(typing, walk.pointer.target)->evidence < EVIDENCE_CONFLICT)
                claim(spread, typing_field_in(typing, node, walk.pointer), walk.pointer);
    }
}

static struct allocation allocation_at(struct typing *typing, const struct typed_call *calls,
                                       uint32_t site)
{
    uint64_t key = (uint64_t)graph_site(typing->graph, site)->stack + 1;
    const struct known_allocation *known = map_find(&typing->knowledge->allocations, key);
    if (known)
        return known->allocation;
    struct allocation found = allocation_of(calls + (size_t)site * TYPED_CALLS);
    if (!found.type || !found.type->size)
        found = (struct allocation){0};
    return ((struct known_allocation *)map_insert(&typing->knowledge->allocations, key))
               ->allocation = found;
}

/* What is thought of the blocks of one site. */
struct site_type {
    uint32_t number;
    uint64_t bytes; /* that each must have, or be a multiple of if it is an array */
    bool is_mixed;
};

static bool suits(const struct typing *typing, const struct site_type *site, uint32_t node)
{
    uint64_t bytes = typing->graph->nodes[node].bytes;
    if (!site->number || site->is_mixed)
        return false;
    const struct block_type *type = &g_array_index(typing->types, struct block_type, site->number);
    return type->is_array ? bytes > type->header && (bytes - type->header) % type->type->size == 0
                          : bytes == site->bytes;
}

static struct site_type site_type_from(struct typing *typing, struct allocation allocation)
{
    if (!allocation.type)
        return (struct site_type){0};
    enum standard_role role = standard_role(allocation.type);
    bool has_elements = allocation.kind == ALLOCATES_ELEMENTS && role != STANDARD_BOX;
    struct block_type type = {
        allocation.type, allocation.kind == ALLOCATES_LIKELY ? EVIDENCE_LIKENESS : EVIDENCE_STACK,
        .is_array = allocation.kind == ALLOCATES_ARRAY || (has_elements && role != STANDARD_NODE),
        .is_storage = has_elements};
    /* new[] puts the count first if it will have destructors to call. */
    if (allocation.kind == ALLOCATES_ARRAY && type_has_destructor(allocation.type))
        type.header = WORD;
    return (struct site_type){number_of(typing, type), allocation.type->size, false};
}

static void type_by_stacks(struct spread *spread, const struct site_type *sites)
{
    const struct typing *typing = spread->typing;
    for (uint32_t node = 0; node < typing->graph->count; node++) {
        const struct site_type *site = &sites[typing->graph->nodes[node].site];
        if (suits(typing, site, node) &&
            g_array_index(typing->types, struct block_type, site->number).evidence ==
                EVIDENCE_STACK)
            assign(spread, node, site->number);
    }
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
        if (type && type->size == graph->nodes[node].bytes)
            assign(spread, node,
                   number_of(typing, (struct block_type){type, .evidence = EVIDENCE_VTABLE}));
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

/* Replaces what the stacks suggest by what the typed blocks of each site agree on. */
static void learn_from_siblings(struct typing *typing, struct site_type *sites)
{
    const struct graph *graph = typing->graph;
    g_autofree uint32_t *first = g_new0(uint32_t, graph->sites->len);
    for (uint32_t node = 0; node < graph->count; node++) {
        struct block_type type = *typing_of(typing, node);
        uint32_t site = graph->nodes[node].site;
        if (type.evidence <= EVIDENCE_PREFIX) {
            /* A call that asks for several sizes does not make one struct. */
            sites[site].is_mixed |= !first[site] && !suits(typing, &sites[site], node);
        } else if (!first[site] && type.type) {
            first[site] = typing->of_block[node];
            type.evidence = EVIDENCE_LIKENESS;
            sites[site] =
                (struct site_type){number_of(typing, type), graph->nodes[node].bytes, false};
        } else if (first[site] != typing->of_block[node]) {
            sites[site].is_mixed |= !types_are_same(
                type.type, g_array_index(typing->types, struct block_type, first[site]).type);
        }
    }
}

static void type_by_likeness(struct spread *spread, struct site_type *sites)
{
    struct typing *typing = spread->typing;
    learn_from_siblings(typing, sites);
    for (uint32_t node = 0; node < typing->graph->count; node++) {
        uint32_t site = typing->graph->nodes[node].site;
        if (site >= FIRST_OWN_SITE && typing_of(typing, node)->evidence <= EVIDENCE_PREFIX &&
            suits(typing, &sites[site], node) &&
            is_plausible(typing, node,
                         &g_array_index(typing->types, struct block_type, sites[site].number)))
            assign(spread, node, sites[site].number);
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
    typing_find_entries(typing);

    g_autofree struct site_type *sites = g_new0(struct site_type, graph->sites->len);
    for (uint32_t site = FIRST_OWN_SITE; site < graph->sites->len; site++)
        sites[site] = site_type_from(typing, allocation_at(typing, calls, site));
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct spread spread = {typing, queue};
    type_by_stacks(&spread, sites);
    type_by_vtables(&spread);
    type_by_variables(&spread);
    follow_pointers(&spread);
    type_by_likeness(&spread, sites);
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
