/* Floods the graph from each object and from the roots, stopping at objects. */
#include "ownership/model.h"

/* A larger block with an object somewhere inside is more likely an arena than that object. */
enum { MOST_BYTES_AROUND_AN_OBJECT = 4096 };

struct flood {
    struct ownership *ownership;
    GArray *pending; /* nodes whose part has changed */
};

static void place_object(struct flood *flood, struct object *object)
{
    uint64_t address =
        object->extra->data ?: object->name; /* a table's resource lies at its data */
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
    ownership->occupants[index] = object;
}

/* What one module's variables keep is no part of an object that they do not keep. */
static bool may_own(const struct ownership *ownership, uint32_t owner, uint32_t index)
{
    const char *module = root_module(ownership, index);
    return !module || module == root_module(ownership, owner - 1);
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

void parts_find(struct ownership *ownership)
{
    const struct graph *graph = ownership->graph;
    ownership->parts = g_new0(struct part, graph->count);
    ownership->occupants = g_new0(struct object *, graph->count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct flood flood = {ownership, pending};
    MAP_EACH (struct named, entry, &ownership->objects->live)
        if (((struct object *)entry->value)->origin == ORIGIN_CREATED)
            place_object(&flood, entry->value);
    bool has_objects = pending->len > 0;
    spread(&flood);
    for (uint32_t i = 0; has_objects && i < graph->count; i++)
        if (ownership->reach->is_entry[i])
            claim(&flood, i, (struct part){.is_shared = true});
    spread(&flood);
}
