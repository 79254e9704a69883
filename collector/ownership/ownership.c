/* Gathers the survivors, and takes them through the steps. */
#include "ownership/model.h"

static void index_survivor(struct ownership *ownership, struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    survivor->origin = origin_of(ownership->probed->probes, object->born);
    if (!survivor_is_counted(ownership, survivor))
        return;
    g_hash_table_insert(ownership->by_value, (void *)object->value, survivor);
    const struct graph *graph = ownership->graph;
    uint32_t node = graph ? graph_find(graph, object->value) : NO_NODE;
    /* In the program's own pool, the rest of the block is other objects. */
    if (node == NO_NODE || graph->nodes[node].site < FIRST_OWN_SITE || !object->is_dynamic)
        return;
    survivor->block = &graph->nodes[node];
    g_hash_table_insert(ownership->by_block, &graph->nodes[node], survivor);
}

static void clear_survivor(void *pointer)
{
    struct survivor *survivor = pointer;
    g_clear_pointer(&survivor->targets, g_ptr_array_unref);
    g_clear_pointer(&survivor->blocks, g_ptr_array_unref);
}

void ownership_settle(struct process *process, const struct reach *reach)
{
    if (process->objects->has_owners)
        return;
    process->objects->has_owners = true;
    g_autoptr(GArray) survivors = g_array_new(false, false, sizeof(struct survivor));
    g_array_set_clear_func(survivors, clear_survivor);
    g_autoptr(GHashTable) by_value = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_block = g_hash_table_new(NULL, NULL);
    struct ownership ownership = {process->objects, process->probed, survivors, by_value,
                                  .by_block = by_block};
    if (process->probed)
        probed_drop_the_doubted(process->probed);
    if (process->probed && reach)
        siblings_adopt(process->probed, reach);
    if (reach && process->objects->live.count) {
        ownership.reach = reach;
        ownership.graph = reach->graph;
        parts_find(&ownership);
    }
    if (process->probed) {
        MAP_EACH (struct probed_object, object, &process->probed->objects)
            g_array_append_vals(survivors, &(struct survivor){.object = object}, object->is_live);
        EACH_SURVIVOR (survivor, &ownership)
            index_survivor(&ownership, survivor);
    }
    libraries_find_kept(&ownership);
    if (ownership.graph) {
        pointers_follow(&ownership);
        pools_follow(&ownership);
    }
    counts_find_holders(&ownership);
    libraries_excuse_unsure(&ownership);
    verdicts_announce(&ownership);
    g_free(ownership.parts);
    g_free(ownership.occupants);
}
