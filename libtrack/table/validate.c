/* The invariants of a table, between two calls. Counts of references change without its lock. */
#include "table/model.h"

#include <stdio.h>
#include <stdlib.h>

/* -1 if a link does not point back at the one before it. */
static long length_of(const struct link *list)
{
    long length = 0;
    for (const struct link *at = list; at->next->previous == at; at = at->next, length++)
        if (at->next == list)
            return length;
    return -1;
}

static const char *resource_flaw(track_table *table, struct resource *resource)
{
    if (resource->table != table || resource->anchor->resource != resource)
        return "a resource does not belong to its table or its anchor";
    if (resource->is_indexed && trk_resource_find(table, resource->key) != resource)
        return "a request for its key does not find a resource";
    if (resource->is_discarded && (resource->is_indexed || resource->anchor->data))
        return "a discarded resource can still be had";
    if (resource->anchor->state == TRACK_STATE_IDLE && LOAD(resource->anchor->references) > 0)
        return "an idle resource has references";
    if (length_of(&resource->needs) < 0 || length_of(&resource->needed_by) < 0)
        return "a list of dependencies is broken";
    LIST_EACH (at, &resource->needs) {
        const struct dependency *dependency = ITEM_OF(at, struct dependency, in_needs);
        if (dependency->resource != resource ||
            (dependency->needed && link_is_alone(&dependency->in_needed_by)))
            return "a dependency is known at only one of its ends";
    }
    return NULL;
}

const char *trk_table_flaw(track_table *table)
{
    /* One that is being unloaded has left the list, but still counts. */
    long listed = length_of(&table->resources), idle = 0, indexed = 0;
    if (listed < 0 || (size_t)listed > table->resource_count || length_of(&table->discarded) < 0)
        return "a table's list of resources is broken, or longer than its count";
    LIST_EACH (at, &table->resources) {
        struct resource *resource = ITEM_OF(at, struct resource, in_table);
        const char *flaw = resource_flaw(table, resource);
        if (flaw)
            return flaw;
        idle += resource->anchor->state == TRACK_STATE_IDLE;
        indexed += resource->is_indexed;
    }
    if (idle != length_of(&table->idle))
        return "a table's queue does not hold just its idle resources";
    return (size_t)indexed == table->by_key.entry_count ? NULL : "a table's index has other keys";
}

void trk_table_validate(track_table *table)
{
    const char *flaw = trk_table_flaw(table);
    if (flaw) {
        fprintf(stderr, "libtrack: %s\n", flaw);
        abort();
    }
}
