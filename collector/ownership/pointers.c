/* Walks the pointers that lie in objects and their parts, and says what each one means. */
#include "ownership/model.h"

#include "objects/lifetimes.h"
#include "objects/sites.h"
#include "ownership/pointers.sql.h"

enum { MOST_STORED_POINTERS = 250000 };

static bool holds_object(const struct objects *objects, const struct holder *holder, uint64_t name)
{
    for (const struct reference *held = holder->first; held;
         held = reference_after(objects, held->of_holder))
        if (held->object->name == name)
            return true;
    return false;
}

/* The variables in a part that hold references do so for its owner. */
static void claim_holders(struct ownership *ownership, uint32_t index)
{
    struct objects *objects = ownership->objects;
    if (address_set_is_empty(&objects->addresses))
        return;
    const struct node *node = &ownership->graph->nodes[index];
    const struct part *part = &ownership->parts[index];
    uint64_t owner = ownership->occupants[part->owner - 1]->name;
    address_set_find(&objects->addresses, node->start, node->bytes, objects->found);
    for (guint i = 0; i < objects->found->len; i++) {
        struct holder *holder =
            named_find(&objects->holders, g_array_index(objects->found, uint64_t, i));
        /* What was there first and holds the object is its owner, to which it points back. */
        if ((!part->is_older && !part->is_object) || !holds_object(objects, holder, owner))
            holder->part_of = owner;
    }
}

/* Between nodes that each have an object to themselves, where no library's count can be asked. */
static void link_objects(struct ownership *ownership, uint32_t from, uint32_t to)
{
    struct objects *objects = ownership->objects;
    struct object *holder = ownership->occupants[from], *object = ownership->occupants[to];
    /* The pointer may be weak. The report can tell, since it knows which stacks are destructors. */
    if (from != to && holder->held[PAIRED_BY_NOTHING] && object->held[PAIRED_BY_NOTHING] &&
        ownership->stored_pointers < MOST_STORED_POINTERS) {
        ownership->stored_pointers++;
        sql_add_object_pointer(objects->run->record, holder->id, object->id);
    }
    /* A table's resource belongs to its table, and the members of a list are all counted. */
    bool needs_parent =
        !object->extra->parent_id && !object->most_references && !object->extra->data;
    int age = (int)ownership->graph->nodes[to].site - (int)ownership->graph->nodes[from].site;
    if (needs_parent && !ownership->parts[to].is_known &&
        object->site->type != holder->site->type && (age ? age > 0 : object->id > holder->id))
        object_set_parent(objects, object, holder->name);
}

void pointers_add(struct survivor *from, struct survivor *to)
{
    to->own_pointers += from == to;
    if (from == to || from->object->parent == to->object->value)
        return;
    from->targets = from->targets ?: g_ptr_array_new();
    g_ptr_array_add(from->targets, to);
    to->pointers++;
}

static struct survivor *survivor_in(const struct ownership *ownership, uint32_t node)
{
    return g_hash_table_lookup(ownership->by_block, &ownership->graph->nodes[node]);
}

static struct survivor *survivor_pointed_at(const struct ownership *ownership,
                                            const struct edge *edge)
{
    struct survivor *around = survivor_in(ownership, edge->target);
    uint64_t address = graph_edge_address(ownership->graph, edge);
    /* Where a block stands for its object, that may begin with the count, after a header. */
    if (around &&
        address == around->object->value + type_of(ownership->probed, around->object)->place.offset)
        return around;
    /* A library may link its private objects through a field in their middle. */
    return survivor_named(ownership, address)
               ?: around && !around->object->was_touched && !around->pointers ? around
                                                                              : NULL;
}

/* What a library made for itself, and still keeps, is no part of a leak that points at it. */
static struct survivor *survivor_owning(const struct ownership *ownership, uint32_t node)
{
    const struct graph *graph = ownership->graph;
    struct survivor *owner = survivor_in(ownership, ownership->parts[node].owner - 1);
    if (!owner || owner->is_kept || ownership->parts[node].is_object ||
        !root_module(ownership, node))
        return owner;
    stack_id allocated = graph_site(graph, graph->nodes[node].site)->stack;
    return origin_of(ownership->probed->probes, allocated).is_internal ? NULL : owner;
}

static void follow_part(struct ownership *ownership, uint32_t node)
{
    const struct part *part = &ownership->parts[node];
    struct survivor *from = survivor_owning(ownership, node);
    if (from) {
        from->blocks = from->blocks ?: g_ptr_array_new();
        g_ptr_array_add(from->blocks, &ownership->graph->nodes[node]);
    }
    if (!part->is_shared)
        claim_holders(ownership, node);
    uint32_t previous = NO_NODE;
    GRAPH_EACH_EDGE (edge, ownership->graph, node) {
        const struct part *target = &ownership->parts[edge->target];
        struct survivor *to = from ? survivor_pointed_at(ownership, edge) : NULL;
        /* A shared_ptr has two pointers into the block of make_shared, for one reference. */
        bool is_repeat = edge->target == previous;
        previous = edge->target;
        if (to)
            pointers_add(from, to);
        else if (!is_repeat && !part->is_shared && target->is_object && !target->is_shared)
            link_objects(ownership, part->owner - 1, edge->target);
    }
}

void pointers_follow(struct ownership *ownership)
{
    for (uint32_t node = 0; node < ownership->graph->count; node++)
        if (ownership->parts[node].owner)
            follow_part(ownership, node);
}

static void count_pointer(struct ownership *ownership, uint32_t target, uint64_t address)
{
    struct survivor *survivor =
        ownership->parts[target].is_object ? survivor_named(ownership, address) : NULL;
    if (survivor)
        survivor->pointers++;
}

void pointers_count_all(struct ownership *ownership)
{
    const struct graph *graph = ownership->graph;
    for (uint32_t node = 0; node < graph->count; node++) {
        GRAPH_EACH_EDGE (edge, graph, node)
            count_pointer(ownership, edge->target, graph_edge_address(graph, edge));
    }
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (graph_root(graph, pointer.root)->stack) /* a mapping of the program's, such as a pool */
            count_pointer(ownership, pointer.target, pointer.value);
    }
}
