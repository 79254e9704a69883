/*
 * What the files of the handle table share.
 *
 *     handle --> slot --> anchor --> resource --> table
 *
 * Slots and anchors are cells, so any handle can be checked at any time. An anchor has a spin lock
 * for copying and releasing, which costs one atomic operation each. All else is guarded by the
 * tables' lock, which is taken first, and which the functions declared here expect to be held.
 */
#ifndef TABLE_MODEL_H
#define TABLE_MODEL_H

#include "api/hash.h"
#include "table/cells.h"
#include "table/index.h"
#include "table/list.h"
#include "table/lock.h"

#include <pthread.h>

/* One strong handle. */
struct slot {
    struct cell cell;
    struct anchor *anchor;
    struct binding *binding; /* changes under both locks */
};

/*
 * The part of a resource that is read without the tables' lock. Its address is the resource's name
 * in the record, and its cell is open while weak handles can be upgraded.
 */
struct anchor {
    struct cell cell;
    uint32_t lock;
    uint32_t references; /* reaches or leaves zero only under both locks */
    struct cell *spare_slots;
    uint64_t loading; /* the handle that ends the load, or zero */
    void *data;
    struct resource *resource;
    uint8_t state;
    bool is_capped;      /* the table counts handles, so they need its lock */
    bool is_use_awaited; /* the next track_get is worth an event */
};

/* It lasts as long as any handle, even past its table. */
struct resource {
    struct anchor *anchor;
    track_table *table; /* NULL once that has been freed */
    void *data;         /* as in the anchor, where LeakSanitizer does not look */
    struct entry entry;
    struct link in_table;
    struct link in_queue; /* the table's idle or discarded ones, or a list of pending work */
    struct link needs, needed_by; /* of struct dependency */
    struct link callbacks;
    struct resource *next_to_visit;
    uint64_t last_search;
    uint64_t idle_since;
    size_t bytes, gpu_bytes;
    size_t unready_needs;
    char *failure;
    pthread_t loader;
    unsigned priority;
    bool is_in_load; /* `loader` is inside the table's load function */
    bool is_indexed; /* a request for its key finds it */
    bool is_pinned;
    bool has_data;
    bool is_discarded; /* it gives no more data, and at most its unload is left */
    char key[];
};

struct dependency {
    struct link in_needs, in_needed_by;
    struct resource *resource;
    struct resource *needed; /* NULL once its table has been freed */
    track_handle handle;
};

struct track_table {
    track_table_desc desc;
    struct link in_tables;
    struct index by_key, pin_index;
    struct link resources, idle, discarded, pins, due_callbacks;
    size_t resource_count, handle_count; /* handles are counted only if they are capped */
    uint64_t frame;
    unsigned users; /* the program, and each call that has let go of the lock */
    bool is_closed;
    char type[];
};

static inline bool is_loading(track_state state)
{
    return state >= TRACK_STATE_QUEUED && state <= TRACK_STATE_PROCESSING;
}

static inline uint64_t hash_key(const char *key)
{
    return hash_number(hash_text(key));
}

/* status.c */

/* Sets the thread's last error and gives no handle. Needs no lock. */
track_handle trk_refuse(track_status status);

/* slots.c */

/* A new reference, or none. `parent` and `holder` are only for the record. */
track_handle trk_handle_open(struct anchor *anchor, track_handle parent, const void *holder);
/* Gives a reference back, unless it has been already. The resource may go with it. */
bool trk_handle_close(track_handle handle);
/* Finds a handle's resource, or says and records what is wrong with the handle. */
track_status trk_resolve(track_handle handle, struct resource **resource);
/* For the table's own use: NULL for a bad handle, with nothing recorded. */
struct resource *trk_resource_of(track_handle handle);

/* resources.c */

/* With room for `handles` first references, which cannot then fail. NULL sets the last error. */
struct resource *trk_resource_new(track_table *table, const char *key, track_state state,
                                  size_t bytes, unsigned handles);
struct resource *trk_resource_find(track_table *table, const char *key);
void trk_resource_set_state(struct resource *resource, track_state state);
void trk_resource_set_data(struct resource *resource, void *data);
/* Makes an idle resource ready again. */
void trk_resource_revive(struct resource *resource);
/* Takes a reference, which revives an idle resource. */
track_handle trk_resource_request(struct resource *resource);
/* If nothing refers to the resource, makes it idle or discards it. It may be freed. */
void trk_resource_rest(struct resource *resource);
/* Ends a resource in the record, calls the table's unload function and takes it off the table. */
void trk_resource_unload(struct resource *resource);
/* For one that has neither a table nor a handle left. */
void trk_resource_free(struct resource *resource);

/* loads.c */

/* Ends the load if it is still under way, and those of all that need it. `culprit` may be NULL. */
void trk_load_fail(struct resource *resource, const char *reason, const struct resource *culprit);
/* The `loading` handle has been given back with no result. */
void trk_load_abandon(struct resource *resource);

/* dependencies.c */

/* Releases what the resource needs. */
void trk_dependencies_drop(struct resource *resource);
/* Those that need the resource forget it, but keep their handles. If still loading, they fail. */
void trk_dependents_detach(struct resource *resource);

/* callbacks.c */

void trk_callbacks_make_due(struct resource *resource);
void trk_callbacks_drop(struct link *callbacks);

/* pins.c */

bool trk_is_pinned(track_table *table, const struct entry *key);
void trk_set_pinned(struct resource *resource, bool is_pinned);
void trk_pins_drop(track_table *table);

/* owners.c */

void trk_binding_drop(struct binding *binding);
size_t trk_owner_release(const void *owner);

/* validate.c */

/* The first broken invariant in words, or NULL. */
const char *trk_table_flaw(track_table *table);
void trk_table_validate(track_table *table); /* aborts at a flaw */

/* In debug builds, validates at frames 0, 1, 2, 4, 8 and so on, and before the table is freed. */
static inline void validate_sometimes(__attribute__((unused)) track_table *table)
{
#ifdef TRACK_SANITIZED
    if (table->is_closed || (table->frame & (table->frame - 1)) == 0)
        trk_table_validate(table);
#endif
}

#endif
