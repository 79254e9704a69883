/* Searches the live blocks for one object of each site. */
#include "objects/site_blocks.h"

#include "blocks/blocks.h"
#include "objects/sites.h"

struct examples {
    struct objects *objects;
    struct address_set names;
};

static void find_examples(const struct holder_memory *memory, void *context)
{
    struct examples *examples = context;
    struct objects *objects = examples->objects;
    address_set_find(&examples->names, memory->start, memory->bytes, objects->found);
    for (guint i = 0; i < objects->found->len; i++) {
        const struct object *object =
            named_find(&objects->live, g_array_index(objects->found, uint64_t, i));
        if (memory->pool || !object->site->block_stack)
            object_site_lies_in(objects->sites, object->site, memory->allocated);
    }
}

void site_blocks_find(struct objects *objects)
{
    struct examples examples = {.objects = objects};
    address_set_init(&examples.names);
    MAP_EACH (struct named, entry, &objects->live) {
        const struct object *object = entry->value;
        if (!object->site->has_example && object->origin != ORIGIN_NAMED)
            address_set_add(&examples.names, object->name);
        object->site->has_example = true;
    }
    if (!address_set_is_empty(&examples.names))
        blocks_each(objects->process->blocks, find_examples, &examples);
    address_set_clear(&examples.names);
}
