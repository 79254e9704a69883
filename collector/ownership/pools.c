/*
 * Finds the pointers in objects that lie outside the heap, in an array or a mapping of the
 * program's. Such memory is a root of the scan. An object has no block to give its size, so it is
 * taken to end where the next one begins.
 */
#include "ownership/model.h"

enum { LARGEST_OBJECT = 1024 };

struct pool {
    GArray *starts;    /* uint64_t, rising: of the counted objects, alive or not */
    uint64_t smallest; /* distance between two, for an object that has no close successor */
};

static int rising(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool is_in_pool(const struct ownership *ownership, const struct probed_object *object)
{
    return type_of(ownership->probed, object)->model == MODEL_COUNTED && !object->has_block &&
           (object->is_dynamic || ownership->probed->probes->types[object->type].is_pooled);
}

static struct pool measure_pool(const struct ownership *ownership)
{
    struct pool pool = {g_array_new(false, false, sizeof(uint64_t)), 0};
    MAP_EACH (struct probed_object, object, &ownership->probed->objects)
        g_array_append_vals(pool.starts, &object->value, is_in_pool(ownership, object));
    g_array_sort(pool.starts, rising);
    for (unsigned i = 1; i < pool.starts->len; i++) {
        const uint64_t *start = &g_array_index(pool.starts, uint64_t, i);
        uint64_t distance = start[0] - start[-1];
        if (distance && distance <= (pool.smallest ?: LARGEST_OBJECT))
            pool.smallest = distance;
    }
    return pool;
}

/* The start of the object around an address, or 0. */
static uint64_t object_around(const struct pool *pool, uint64_t address)
{
    const uint64_t *starts = (const uint64_t *)(void *)pool->starts->data;
    unsigned next = 0;
    for (unsigned end = pool->starts->len; next < end;) {
        unsigned middle = (next + end) / 2;
        if (starts[middle] <= address)
            next = middle + 1;
        else
            end = middle;
    }
    if (next == 0)
        return 0;
    uint64_t start = starts[next - 1];
    bool has_successor = next < pool->starts->len && starts[next] - start <= LARGEST_OBJECT;
    return has_successor || address - start < pool->smallest ? start : 0;
}

void pools_follow(struct ownership *ownership)
{
    if (!ownership->probed)
        return;
    struct pool pool = measure_pool(ownership);
    const GArray *pointers = ownership->graph->root_pointers;
    for (unsigned i = 0; pool.smallest && i < pointers->len; i++) {
        struct root_pointer pointer = g_array_index(pointers, struct root_pointer, i);
        struct survivor *to = survivor_named(ownership, pointer.value);
        struct survivor *from =
            to ? survivor_named(ownership, object_around(&pool, pointer.address)) : NULL;
        if (from && !from->block)
            pointers_add(from, to);
    }
    g_array_unref(pool.starts);
}
