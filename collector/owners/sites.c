/* Types blocks by the stack that allocated them: by its code, or else by its other blocks. */
#include "owners/spread.h"

#include "types/standard.h"

/* What is thought of the blocks of one site. */
struct site_type {
    uint32_t number;
    uint64_t least_bytes, most_bytes; /* that a block of that type may have */
};

static struct known_allocation *allocation_at(struct typing *typing, uint32_t site)
{
    return map_insert(&typing->knowledge->allocations,
                      (uint64_t)graph_site(typing->graph, site)->stack + 1);
}

static const struct block_type *numbered(const struct typing *typing, uint32_t number)
{
    return &g_array_index(typing->types, struct block_type, number);
}

static struct site_type site_type_of(struct typing *typing, struct block_type type)
{
    bool is_open = type.is_array || type_has_open_end(type.type);
    return (struct site_type){typing_number_of(typing, type), type.header + type.type->size,
                              is_open ? UINT64_MAX : type.type->size};
}

static bool suits(const struct typing *typing, const struct site_type *site, uint32_t node)
{
    uint64_t bytes = typing->graph->nodes[node].bytes;
    const struct block_type *type = numbered(typing, site->number);
    return site->number && bytes >= site->least_bytes && bytes <= site->most_bytes &&
           (!type->is_array || (bytes - type->header) % type->type->size == 0);
}

static struct site_type sure_type(struct typing *typing, struct allocation allocation)
{
    if (!allocation.type || !allocation.type->size)
        return (struct site_type){0};
    enum standard_role role = standard_role(allocation.type);
    bool has_elements = allocation.kind == ALLOCATES_ELEMENTS && role != STANDARD_BOX;
    struct block_type type = {allocation.type, EVIDENCE_STACK,
                              .is_array = allocation.kind == ALLOCATES_ARRAY ||
                                          (has_elements && role != STANDARD_NODE),
                              .is_storage = has_elements};
    /* new[] puts the count first if it will have destructors to call. */
    if (allocation.kind == ALLOCATES_ARRAY && type_has_destructor(allocation.type))
        type.header = sizeof(uint64_t);
    return site_type_of(typing, type);
}

void type_by_stacks(struct spread *spread, const struct typed_call *calls)
{
    struct typing *typing = spread->typing;
    const struct graph *graph = typing->graph;
    g_autofree struct site_type *sites = g_new0(struct site_type, graph->sites->len);
    for (uint32_t site = FIRST_OWN_SITE; site < graph->sites->len; site++) {
        size_t known_before = typing->knowledge->allocations.count;
        struct known_allocation *known = allocation_at(typing, site);
        if (typing->knowledge->allocations.count > known_before)
            known->allocation = allocation_of(calls + (size_t)site * TYPED_CALLS);
        sites[site] = sure_type(typing, known->allocation);
    }
    for (uint32_t node = 0; node < graph->count; node++)
        if (suits(typing, &sites[graph->nodes[node].site], node))
            spread_assign(spread, node, sites[graph->nodes[node].site].number);
}

struct siblings {
    uint32_t typed; /* the number of the first that has a type */
    uint64_t least_bytes, most_bytes;
    bool disagree;
};

static struct siblings *compare_siblings(const struct typing *typing)
{
    const struct graph *graph = typing->graph;
    struct siblings *all = g_new0(struct siblings, graph->sites->len);
    for (uint32_t node = 0; node < graph->count; node++) {
        struct siblings *site = &all[graph->nodes[node].site];
        uint64_t bytes = graph->nodes[node].bytes;
        site->least_bytes = site->most_bytes ? MIN(site->least_bytes, bytes) : bytes;
        site->most_bytes = MAX(site->most_bytes, bytes);
        const struct block_type *type = typing_of(typing, node);
        if (type->evidence <= EVIDENCE_PREFIX || typing->of_block[node] == site->typed)
            continue;
        site->typed = site->typed ?: typing->of_block[node];
        site->disagree |=
            !type->type || !types_are_same(type->type, numbered(typing, site->typed)->type);
    }
    return all;
}

static struct site_type likely_type(struct typing *typing, uint32_t site, struct siblings siblings)
{
    if (siblings.disagree)
        return (struct site_type){0};
    if (siblings.typed) {
        struct block_type type = *numbered(typing, siblings.typed);
        type.evidence = EVIDENCE_LIKENESS;
        return site_type_of(typing, type);
    }
    struct allocation allocation = allocation_at(typing, site)->allocation;
    struct type *found = NULL;
    bool has_cells = graph_site(typing->graph, site)->has_cells;
    for (size_t i = 0; i < LIKELY_TYPES && allocation.likely[i]; i++) {
        struct type *type = allocation.likely[i];
        /* A call that asks for several sizes does not make one plain struct. */
        if (type->size > siblings.least_bytes ||
            (type->size != siblings.most_bytes && !type_has_open_end(type) && !has_cells))
            continue;
        if (found && (has_cells || found->size == type->size) &&
            !type_starts_with(type, found, false))
            return (struct site_type){0};
        found = type;
    }
    return found ? site_type_of(typing, (struct block_type){found, .evidence = EVIDENCE_LIKENESS})
                 : (struct site_type){0};
}

void type_by_likeness(struct spread *spread)
{
    struct typing *typing = spread->typing;
    const struct graph *graph = typing->graph;
    g_autofree struct siblings *siblings = compare_siblings(typing);
    g_autofree struct site_type *sites = g_new0(struct site_type, graph->sites->len);
    for (uint32_t site = FIRST_OWN_SITE; site < graph->sites->len; site++) {
        sites[site] = likely_type(typing, site, siblings[site]);
        if (graph_site(graph, site)->has_cells)
            sites[site].most_bytes = UINT64_MAX;
    }
    for (uint32_t node = 0; node < graph->count; node++) {
        const struct site_type *site = &sites[graph->nodes[node].site];
        if (typing_of(typing, node)->evidence <= EVIDENCE_PREFIX && suits(typing, site, node) &&
            typing_is_plausible(typing, node, numbered(typing, site->number)))
            spread_assign(spread, node, site->number);
    }
}
