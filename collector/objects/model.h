/* The state that the files of this folder share. */
#ifndef COLLECTOR_OBJECTS_MODEL_H
#define COLLECTOR_OBJECTS_MODEL_H

#include "base/address_set.h"
#include "objects/objects.h"
#include "objects/slab.h"

/* What an object has only once it is a resource or a child, has ended, or was oddly released. */
struct object_extra {
    uint64_t data;               /* what a handle to it gives, or 0 */
    struct asset *asset;         /* NULL without a key */
    struct residency *residency; /* NULL past the limits */
    uint64_t gpu_bytes;
    struct object *parent; /* dropped when this ends, so that chains do not pile up */
    int64_t parent_id;
    struct object *older, *newer; /* others of this name that ended with references on them */
    uint64_t ended_frame;
    uint32_t ended_epoch, ended_serial;
    stack_id ended_stack;
    uint32_t credit; /* inherited references that were released */
    /* Suspects for a later over-release; unpaired.c defines the terms. */
    stack_id unmatched_stack, unmatched_earlier_stack; /* the likeliest, and its holder's last */
    stack_id anonymous_stack;                          /* the latest that displaced a holder */
    uint32_t displaced;                                /* that holder's low bits; 0 if unclear */
};

extern const struct object_extra no_object_extra;

struct object {
    int64_t id;
    uint64_t name;
    struct object_site *site;
    const struct object_extra *extra; /* no_object_extra until object_own_extra is called */
    uint64_t bytes;
    uint64_t born_frame, last_rise_frame;
    struct reference *held[2]; /* without and with a holder or handle; see reference_list */
    struct calls *calls;
    struct tally *tally;
    uint64_t references, most_references;
    uint32_t born_epoch, last_rise_epoch;
    uint32_t rises; /* the frames or epochs in which most_references rose */
    stack_id emptied_stack;
    uint32_t life; /* the low bits of its id, or of that of the object which a stale take revived */
    uint32_t users;          /* children, holders and history that need its row */
    uint32_t dirty_index;    /* plus one */
    uint8_t unmatched_count; /* saturates */
    uint8_t state, origin : 4, guessed : 4;
    bool ended : 1, kept : 1, stored : 1, is_history : 1, is_remembered : 1;
    bool unmatched_differ : 1;    /* in their stacks */
    bool is_unmatched_recent : 1; /* the likeliest came soon after its holder's last */
    bool was_misused : 1;   /* it was taken after its end, so its count may reach 0 once more */
    bool was_used_late : 1; /* taken or used after its end */
    bool was_forced : 1;    /* it has an entry in forced_ends */
    bool revived : 1; /* referenced after the destruction at ended_stack, and not created since */
};

/* A name that has references. Once dead it is found only through them. */
struct holder {
    uint64_t name;
    struct reference *first;
    struct object *object; /* what it names, or what the address lies in */
    struct holder_place *place;
    uint64_t part_of; /* the name of the only object that led to its block at exit, or 0 */
    uint32_t serial;  /* of its latest take */
    uint32_t died;    /* 1 + the epoch, or 0 */
    bool is_object : 1, is_lifted : 1, was_moved : 1, is_located : 1;
    bool is_indexed : 1;  /* its references are in `pairs`; see ledger.c */
    uint8_t unindexed;    /* until then, the length of its list */
    uint32_t place_bytes; /* saturates; the smallest block around it wins */
};

struct links {
    slab_id next, previous;
};

/* What most references do without. */
struct reference_extra {
    struct object *parent;
    uint64_t pair; /* the key under which `pairs` lists it, or 0 */
    struct links of_pair;
    stack_id copied_from;
};

enum { MOST_FOLDED = (1 << 17) - 1 };

/* Like references on one object. */
struct reference {
    struct object *object;
    struct holder *holder;
    struct object_site *site;
    const struct reference_extra *extra; /* never NULL: those without any share one of zeros */
    struct links of_object, of_holder;
    uint64_t serial : 44; /* of its latest take */
    uint64_t count : 17, pairing : 2;
    uint64_t is_for_loader : 1; /* it shares the request's stack, but the table took it */
    uint32_t born_epoch;
    uint32_t held_epoch; /* since when its present holder has had it */
};

/* An entry of the maps to pointers. */
struct named {
    uint64_t key;
    void *value;
};

/* The little that tells a late call on an object from one on something that never was one. */
struct gone_object {
    uint64_t name;
    const char *type;
    stack_id created_stack, ended_stack; /* the first is 0 if it was never created */
};

struct objects {
    struct process *process;
    struct run *run;
    struct objects *forked_from; /* while that process lasts */
    GList *forks;
    uint64_t serial; /* counts events; objects and holders keep its low bits */

    struct slab object_slab, object_extra_slab, reference_slab, reference_extra_slab, holder_slab;
    struct map live;      /* name to object */
    struct map lingering; /* name to the newest ended object with references */
    struct map recent;    /* name to an object that ended lately */
    struct map long_gone; /* struct gone_object, for those that ended earlier */
    GPtrArray *recent_ring;
    uint32_t recent_next;
    uint64_t dying;           /* the name that last lost its last reference, or ended */
    uint64_t unloading;       /* the name of the table's resource that ended last */
    bool has_uncreated;       /* the program takes references on objects that it never creates */
    bool has_left_out_a_kept; /* sampling has left out an object that is kept on purpose */

    struct map holders; /* name to holder */
    struct map pairs;   /* pair key to the newest reference */
    struct address_set addresses;
    GArray *found;      /* scratch space for address_set_find */
    GSList *lifted;     /* the holders of each realloc in progress */
    uint64_t unlocated; /* holders that came since the last search */
    bool has_owners;    /* ownership_settle has run */
    GHashTable *places;
    GHashTable *forced_ends;              /* see forced_ends.h */
    struct data_owners *data_owners;      /* NULL until a table is freed with bound handles */
    struct former_holder *former_holders; /* NULL until a holder releases */
    GArray *released_handles;
    uint32_t released_next;

    struct kept_blocks *kept_blocks; /* NULL until one is in doubt */

    /* See inheritance.h. The counts begin at the first fork. */
    struct inheritance *inheritance; /* NULL unless the parent may be credited */
    bool has_forked;
    uint64_t takes, releases;
    struct map changes_since_fork;

    struct object_sites *sites;
    struct object_frames *frames;
    struct assets *assets;
    struct balances *balances;
    struct object_past *past;
    struct object_rows *rows;

    GPtrArray *dirty; /* the objects whose rows must be written again */
    int64_t next_store_us, next_search_us;
};

static inline void *named_find(const struct map *map, uint64_t key)
{
    const struct named *entry = key ? map_find(map, key) : NULL;
    return entry ? entry->value : NULL;
}

static inline void named_set(struct map *map, uint64_t key, void *value)
{
    ((struct named *)map_insert(map, key))->value = value;
}

static inline void named_remove(struct map *map, uint64_t key)
{
    map_remove(map, map_find(map, key));
}

/* The next older reference in the list that these links belong to. */
static inline struct reference *reference_after(const struct objects *objects, struct links links)
{
    return slab_at(&objects->reference_slab, links.next);
}

static inline struct reference *reference_before(const struct objects *objects, struct links links)
{
    return slab_at(&objects->reference_slab, links.previous);
}

/* For changing it. The first call makes it. */
static inline struct object_extra *object_own_extra(struct objects *objects, struct object *object)
{
    if (object->extra == &no_object_extra)
        object->extra = slab_take(&objects->object_extra_slab);
    return (struct object_extra *)object->extra;
}

/* Its row must be written again. */
static inline void object_changed(struct objects *objects, struct object *object)
{
    if (object->dirty_index)
        return;
    g_ptr_array_add(objects->dirty, object);
    object->dirty_index = objects->dirty->len;
}

/* Showing a run in progress must not stall it: costly steps rest for a multiple of their time. */
static inline int64_t rest_until(int64_t started_us, int multiple)
{
    enum { NEGLIGIBLE_US = 5000 };
    int64_t now = g_get_monotonic_time();
    return now - started_us < NEGLIGIBLE_US ? 0 : now + (now - started_us) * multiple;
}

static inline stack_id kept_stack(const struct objects *objects, stack_id stack)
{
    return stacks_keep(objects->run->stacks, stack);
}

#endif
