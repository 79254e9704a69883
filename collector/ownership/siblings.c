/*
 * Without a hook on the constructor, an object that is never retained or released stays unknown. If
 * such a one is lost, all that it holds would look like leaks of their own. It is recognized by
 * coming from the same allocating call as a known object, with the same size.
 */
#include "ownership/model.h"
#include "probes/lives.h"

static uint64_t likeness_of(const struct probed *probed, const struct graph *graph, uint32_t node)
{
    size_t depth;
    const address_id *addresses = stacks_addresses(
        probed->process->run->stacks, graph_site(graph, graph->nodes[node].site)->stack, &depth);
    return depth ? key_of_two(addresses[0], graph->nodes[node].bytes) : 0;
}

/* A survivor's type, by its likeness. */
struct model {
    uint64_t likeness;
    uint8_t type;
};

static void adopt(struct probed *probed, const struct graph *graph, uint32_t node, uint8_t type)
{
    uint64_t start = graph->nodes[node].start;
    stack_id born = graph_site(graph, graph->nodes[node].site)->stack;
    struct probed_object *object = map_insert(&probed->objects, start);
    *object = (struct probed_object){.name = start,
                                     .value = start,
                                     .type = type,
                                     .born = born,
                                     .allocated = born,
                                     .is_live = true,
                                     .has_block = true,
                                     .is_dynamic = true};
    LIVES_SEND(probed, NULL, WIRE_CREATE, born, type_of(probed, object)->name, start);
    lives_set_references(probed, object, NULL, born, 1);
}

static bool starts_survivor(const struct probed *probed, uint64_t address)
{
    const struct probed_object *object = map_find(&probed->objects, address);
    return object && object->is_live;
}

static bool points_at_survivor(const struct probed *probed, const struct graph *graph,
                               uint32_t node)
{
    GRAPH_EACH_EDGE (edge, graph, node)
        if (starts_survivor(probed, graph_edge_address(graph, edge)))
            return true;
    return false;
}

void siblings_adopt(struct probed *probed, const struct reach *reach)
{
    const struct graph *graph = reach->graph;
    struct map models = MAP_OF(struct model);
    MAP_EACH (struct probed_object, object, &probed->objects) {
        const struct probe_type *type = type_of(probed, object);
        if (!object->is_live || !object->has_block || object->block_offset ||
            type_has(type, PROBE_CREATE) || probed->probes->types[object->type].is_disputed)
            continue;
        uint32_t node = graph_find(graph, object->value);
        uint64_t likeness = node == NO_NODE ? 0 : likeness_of(probed, graph, node);
        if (likeness)
            ((struct model *)map_insert(&models, likeness))->type = object->type;
    }
    /* One that holds only other unknown ones is found in a later round. */
    enum { MOST_ROUNDS = 8 };
    bool has_adopted = models.count > 0;
    for (unsigned round = 0; has_adopted && round < MOST_ROUNDS; round++) {
        has_adopted = false;
        for (uint32_t node = 0; node < graph->count; node++) {
            if (reach->root[node] || starts_survivor(probed, graph->nodes[node].start) ||
                !points_at_survivor(probed, graph, node))
                continue;
            uint64_t likeness = likeness_of(probed, graph, node);
            const struct model *model = likeness ? map_find(&models, likeness) : NULL;
            if (model)
                adopt(probed, graph, node, model->type);
            has_adopted |= model != NULL;
        }
    }
    map_clear(&models);
}
