/* The life of a resource: made, found, idle, revived, discarded and unloaded. */
#include "table/sanitizer.h"
#include "table/slots.h"

#include <stdlib.h>
#include <string.h>

/* Those that have outlived their table. The list keeps them reachable for leak scans. */
static struct link orphans = LIST_EMPTY_AT(orphans);

static bool has_room(const track_table *table, unsigned handles)
{
    const track_table_desc *desc = &table->desc;
    return (!desc->max_resources || table->resource_count < desc->max_resources) &&
           (!desc->max_handles || desc->max_handles - table->handle_count >= handles);
}

struct resource *trk_resource_find(track_table *table, const char *key)
{
    struct entry *entry = trk_index_find(&table->by_key, hash_key(key), key);
    return entry ? ITEM_OF(entry, struct resource, entry) : NULL;
}

static void unindex(struct resource *resource)
{
    if (resource->is_indexed)
        trk_index_remove(&resource->table->by_key, &resource->entry);
    resource->is_indexed = false;
    trk_set_pinned(resource, false);
}

/* A resource that had the key before lives on only for those who hold it. */
static void take_key(struct resource *resource, const char *key, size_t size)
{
    track_table *table = resource->table;
    struct resource *replaced = trk_resource_find(table, key);
    resource->entry =
        (struct entry){.hash = hash_key(key), .key = memcpy(resource->key, key, size)};
    if (replaced) {
        unindex(replaced);
        trk_resource_rest(replaced);
    }
    trk_index_add(&table->by_key, &resource->entry);
    resource->is_indexed = true;
}

static void attach(struct resource *resource, track_table *table, struct anchor *anchor)
{
    *resource = (struct resource){.anchor = anchor, .table = table, .priority = TRACK_PRIORITY_NOW};
    link_init(&resource->in_queue);
    link_init(&resource->needs);
    link_init(&resource->needed_by);
    link_init(&resource->callbacks);
    list_append(&table->resources, &resource->in_table);
    table->resource_count++;

    cell_open(&anchor->cell);
    anchor->is_capped = table->desc.max_handles != 0;
    STORE(anchor->is_use_awaited, false);
    anchor->resource = resource;
}

struct resource *trk_resource_new(track_table *table, const char *key, track_state state,
                                  size_t bytes, unsigned handles)
{
    if (!has_room(table, handles)) {
        trk_refuse(TRACK_TABLE_FULL);
        return NULL;
    }
    size_t key_size = key ? strlen(key) + 1 : 0;
    struct resource *resource = malloc(sizeof *resource + key_size);
    struct anchor *anchor = resource ? trk_anchor_new() : NULL;
    if (!anchor) {
        free(resource);
        trk_refuse(TRACK_NO_MEMORY);
        return NULL;
    }
    attach(resource, table, anchor);
    resource->bytes = bytes;
    if (key)
        take_key(resource, key, key_size);

    TELL(CREATE, .argument = {NAME(anchor), bytes}, .text = {table->type, resource->entry.key});
    trk_set_pinned(resource, key && trk_is_pinned(table, &resource->entry));
    trk_resource_set_state(resource, state);
    return resource;
}

/* The event goes first: whoever sees the new state is then recorded after it. */
void trk_resource_set_state(struct resource *resource, track_state state)
{
    struct anchor *anchor = resource->anchor;
    TELL(STATE, .argument = {NAME(anchor), state}, .text = {resource->failure});
    sanitizer_release(&anchor->state);
    STORE(anchor->state, state);
}

void trk_resource_set_data(struct resource *resource, void *data)
{
    resource->has_data = true;
    resource->data = data;
    STORE(resource->anchor->data, data);
    TELL(DATA, .argument = {NAME(resource->anchor), NAME(data)});
}

void trk_resource_revive(struct resource *resource)
{
    if (resource->anchor->state != TRACK_STATE_IDLE)
        return;
    link_remove(&resource->in_queue);
    STORE(resource->anchor->is_use_awaited, true);
    trk_resource_set_state(resource, TRACK_STATE_READY);
}

track_handle trk_resource_request(struct resource *resource)
{
    track_handle handle = trk_handle_open(resource->anchor, (track_handle){0}, NULL);
    if (handle.bits)
        trk_resource_revive(resource);
    return handle;
}

/* Cuts the data off from requests and handles. One that awaits its unload stays in the record. */
static void discard(struct resource *resource, bool awaits_unload)
{
    struct anchor *anchor = resource->anchor;
    resource->is_discarded = true;
    unindex(resource);
    if (awaits_unload)
        TELL(DISCARD, .argument = {NAME(anchor)});
    else
        TELL(DESTROY, .argument = {NAME(anchor)});
    cell_close(&anchor->cell);
    STORE(anchor->state, TRACK_STATE_UNLOADED);
    STORE(anchor->data, NULL); /* or it would hide from a leak scan what `unload` fails to free */
    link_remove(&resource->in_queue);
}

void trk_resource_free(struct resource *resource)
{
    link_remove(&resource->in_table);
    trk_anchor_free(resource->anchor);
    free(resource->failure);
    free(resource);
}

/* Whoever still holds a handle, such as a loader, may go on reading the key. */
static void leave_table(struct resource *resource)
{
    trk_dependencies_drop(resource);
    trk_callbacks_drop(&resource->callbacks);
    link_remove(&resource->in_table);
    resource->table->resource_count--;
    resource->table = NULL;
    resource->data = NULL;
    if (LOAD(resource->anchor->references) == 0)
        trk_resource_free(resource);
    else
        list_append(&orphans, &resource->in_table);
}

/* Freeing one can free those it needs. A queue keeps a long chain of them off the stack. */
static void free_soon(struct resource *resource)
{
    static struct link queue = LIST_EMPTY_AT(queue);
    static bool is_freeing;

    list_append(&queue, &resource->in_queue);
    if (is_freeing)
        return;
    is_freeing = true;
    for (struct link *next; (next = list_take(&queue));)
        leave_table(ITEM_OF(next, struct resource, in_queue));
    is_freeing = false;
}

void trk_resource_rest(struct resource *resource)
{
    track_table *table = resource->table;
    track_state state = resource->anchor->state;
    if (LOAD(resource->anchor->references) > 0 || resource->is_discarded ||
        (is_loading(state) && resource->has_data))
        return;

    bool was_replaced = resource->entry.key && !resource->is_indexed;
    if (was_replaced || state == TRACK_STATE_FAILED || !resource->has_data) {
        discard(resource, resource->has_data);
        if (resource->has_data)
            list_append(&table->discarded, &resource->in_queue);
        else
            free_soon(resource);
    } else if (state == TRACK_STATE_READY && !resource->is_pinned) {
        trk_resource_set_state(resource, TRACK_STATE_IDLE);
        resource->idle_since = table->frame;
        list_append(&table->idle, &resource->in_queue);
    }
}

void trk_resource_unload(struct resource *resource)
{
    if (resource->is_discarded)
        TELL(DESTROY, .argument = {NAME(resource->anchor)});
    else
        discard(resource, false);
    link_remove(&resource->in_queue);
    link_remove(&resource->in_table);
    const track_table_desc *desc = &resource->table->desc;
    size_t references = LOAD(resource->anchor->references);
    trk_dependents_detach(resource);
    if (references > 0 && desc->still_held)
        UNLOCKED(desc->still_held(resource->entry.key, references, desc->user));

    sanitizer_acquire(&resource->anchor->references);
    if (resource->has_data && desc->unload)
        UNLOCKED(desc->unload(resource->data, desc->user));
    free_soon(resource);
}
