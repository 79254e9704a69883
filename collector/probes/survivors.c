/* Says which of the objects that are left can be judged, and where they lie. */
#include "objects/objects.h"
#include "passes/passes.h"
#include "probes/counted.h"
#include "probes/coverage.h"
#include "probes/lives.h"
#include "probes/members.h"

/* Where releases may have gone unseen, a survivor proves nothing. The run has a gap for that. */
static bool can_be_judged(const struct probed *probed, const struct probed_object *object)
{
    const struct type_state *state = &probed->probes->types[object->type];
    if (object->is_uncounted && counted_is_number(probed, type_of(probed, object), object->value))
        return false;
    return !state->is_unsound && (!state->is_inlined || (state->has_counts && object->has_block));
}

void probed_drop_the_doubted(struct probed *probed)
{
    coverage_check_types(probed->probes);
    members_finish(probed);
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        g_array_append_vals(names, &object->name, object->is_live);
    for (unsigned i = 0; i < names->len; i++) {
        struct probed_object *object =
            map_find(&probed->objects, g_array_index(names, uint64_t, i));
        if (!can_be_judged(probed, object))
            lives_end(probed, object, NULL, 0);
        else if (object->is_doubted || counted_was_freed(probed, object))
            counted_give_up(probed, object, NULL);
    }
}

GArray *probed_addresses(const struct probed *probed)
{
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        if (object->is_live && object->name == object->value &&
            type_of(probed, object)->model == MODEL_COUNTED)
            g_array_append_val(addresses, object->value);
    return addresses;
}

static bool may_be_leak(const struct probed *probed, const struct probed_object *object,
                        const struct reach *reach)
{
    const struct probe_type *type = type_of(probed, object);
    uint32_t node = type->take ? graph_find(reach->graph, object->value) : NO_NODE;
    return node == NO_NODE || !reach->root[node] || object->references >= SMALLEST_PILE;
}

GArray *probed_open_takes(const struct probed *probed, const struct reach *reach)
{
    GArray *takes = g_array_new(false, false, sizeof(struct open_take));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(stack_id));
    if (!probed)
        return takes;
    MAP_EACH (struct probed_object, object, &probed->objects) {
        if (!object->is_live || !may_be_leak(probed, object, reach))
            continue;
        objects_list_takes(probed->process->objects, object->name, g_array_set_size(stacks, 0));
        for (unsigned i = 0; i < stacks->len; i++) {
            stack_id stack = g_array_index(stacks, stack_id, i);
            struct open_take take = {stack, stack == object->born,
                                     probed->probes->types[object->type].has_updates &&
                                         stack != object->allocated};
            g_array_append_vals(takes, &take, g_hash_table_add(seen, GUINT_TO_POINTER(stack)));
        }
    }
    return takes;
}
