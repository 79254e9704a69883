/* Floods the graph from each object and from the roots, stopping at objects. */
#include "passes/ownership.h"

#include "objects/ownership.h"

/* A larger block with an object somewhere inside is more likely an arena than that object. */
enum { MOST_BYTES_AROUND_AN_OBJECT = 4096 };

struct flood {
    struct ownership *ownership;
    GArray *pending; /* nodes whose part has changed */
};

static void place_object(uint64_t name, uint64_t address, void *context)
{
    struct flood *flood = context;
    struct ownership *ownership = flood->ownership;
    uint32_t index =
        address == without_tag(address) ? graph_find(ownership->graph, address) : NO_NODE;
    if (index == NO_NODE)
        return;
    const struct node *node = &ownership->graph->nodes[index];
    struct part *part = &ownership->parts[index];
    bool is_its_own = address == node->start || node->bytes <= MOST_BYTES_AROUND_AN_OBJECT;
    if (!part->is_object)
        g_array_append_val(flood->pending, index);
    *part = (struct part){index + 1, true,
                          .is_shared = part->is_object || !is_its_own || node->site == ANCHOR_SITE};
    ownership->names[index] = name;
}

/* What one module's variables keep is no part of an object that they do not keep. */
static bool may_own(const struct ownership *ownership, uint32_t owner, uint32_t index)
{
    const char *module = ownership_root_module(ownership, index);
    return !module || module == ownership_root_module(ownership, owner - 1);
}

/* A part changes at most twice: it gets an owner, and it turns out to be shared. */
static void claim(struct flood *flood, uint32_t index, struct part from)
{
    struct ownership *ownership = flood->ownership;
    struct part *part = &ownership->parts[index], old = *part;
    part->is_known |= from.is_shared;
    if (part->is_object)
        return;
    if (!part->owner && from.owner && may_own(ownership, from.owner, index)) {
        const struct node *nodes = ownership->graph->nodes;
        part->owner = from.owner;
        part->is_older = from.is_older || nodes[index].site < nodes[from.owner - 1].site;
    }
    part->is_shared |= from.is_shared || part->owner != from.owner;
    if (part->owner != old.owner || part->is_shared != old.is_shared)
        g_array_append_val(flood->pending, index);
}

static void spread(struct flood *flood)
{
    GArray *pending = flood->pending;
    while (pending->len) {
        uint32_t index = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        GRAPH_EACH_EDGE (edge, flood->ownership->graph, index)
            claim(flood, edge->target, flood->ownership->parts[index]);
    }
}

struct ownership *ownership_find(const struct reach *reach, const struct objects *objects)
{
    if (!objects_may_have_parts(objects))
        return NULL;
    const struct graph *graph = reach->graph;
    struct ownership *ownership = g_new(struct ownership, 1);
    *ownership = (struct ownership){graph, reach, g_new0(struct part, graph->count),
                                    g_new0(uint64_t, graph->count)};
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct flood flood = {ownership, pending};
    objects_each_created(objects, place_object, &flood);
    bool has_objects = pending->len > 0;
    spread(&flood);
    for (uint32_t i = 0; has_objects && i < graph->count; i++)
        if (reach->is_entry[i])
            claim(&flood, i, (struct part){.is_shared = true});
    spread(&flood);
    return ownership;
}

void ownership_free(struct ownership *ownership)
{
    if (!ownership)
        return;
    g_free(ownership->parts);
    g_free(ownership->names);
    g_free(ownership);
}

static void hand_over(const struct ownership *ownership, uint32_t index, struct objects *objects)
{
    const struct graph *graph = ownership->graph;
    const struct node *node = &graph->nodes[index];
    const struct part *part = &ownership->parts[index];
    uint64_t owner = ownership->names[part->owner - 1];
    objects_block_belongs(objects, node->start, node->bytes, owner,
                          !part->is_older && !part->is_object);
    uint32_t previous = NO_NODE;
    GRAPH_EACH_EDGE (edge, graph, index) {
        const struct part *target = &ownership->parts[edge->target];
        /* A shared_ptr has two pointers into the block of make_shared, for one reference. */
        bool is_repeat = edge->target == previous;
        previous = edge->target;
        if (is_repeat || !target->is_object || target->is_shared)
            continue;
        int age = (int)graph->nodes[edge->target].site - (int)graph->nodes[part->owner - 1].site;
        objects_note_pointer(objects, owner, ownership->names[edge->target]);
        if (!target->is_known && age >= 0)
            objects_presume_parent(objects, ownership->names[edge->target], owner, age > 0);
    }
}

void ownership_apply(const struct ownership *ownership, struct objects *objects)
{
    for (uint32_t i = 0; i < ownership->graph->count; i++)
        if (ownership->parts[i].owner && !ownership->parts[i].is_shared)
            hand_over(ownership, i, objects);
}
