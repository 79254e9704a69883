/* What track watch knows of a run, brought up to date from its record. */
#ifndef REPORT_SIGHT_H
#define REPORT_SIGHT_H

#include "analyses/views/phase.h"
#include "core/context.h"

enum { GROWTH_SECONDS = 10, HISTORY_SECONDS = 60 };

enum listing { LISTING_SITES, LISTING_TYPES, LISTING_RESOURCES, LISTINGS };

struct amount {
    int64_t count, bytes;
};

/* A line of code, a type or a resource. It stays at one address while the sight lasts. */
struct watched {
    char *name;
    struct amount live;
    struct amount recent;                 /* its growth in the last GROWTH_SECONDS */
    struct amount this_cycle, last_cycle; /* and since and between the latest cycle marks */
    unsigned cycle;                       /* that `this_cycle` is about */

    /* Of a resource. */
    char *type;
    int64_t asset, reloads;
    enum phase phase;
    bool has_changed; /* its phase or reloads, in the latest update */
};

struct sample {
    int64_t time_ns, heap_bytes, object_bytes, resident_bytes;
};

struct sight {
    const char *path;
    const struct settings *settings;
    char *command, *started;
    enum record_progress progress;
    int64_t time_ns, frame, processes, gaps;
    int64_t began_us; /* the run, by our clock, at the latest */
    bool has_hurried; /* since the latest commit */
    unsigned cycles;
    bool is_sampled;
    struct watched heap, objects;
    struct watched resident; /* of the largest process, since processes share pages */
    int64_t resident_parts[RESIDENT_PARTS];
    GHashTable *items[LISTINGS]; /* to struct watched */
    GArray *history;             /* struct sample, for the last HISTORY_SECONDS */
    struct trends *trends;
};

struct sight *sight_new(const char *path, const struct settings *settings);
void sight_free(struct sight *sight);

/* Starts again if another run has replaced the record. */
bool sight_update(struct sight **sight, GError **error);

/* "running", "finished" or "abandoned". */
const char *sight_progress_name(const struct sight *sight);

/* Lines that say who holds a resource now. */
GPtrArray *sight_holders(const struct sight *sight, const struct watched *resource);

enum order { ORDER_GROWTH, ORDER_CYCLE, ORDER_SIZE, ORDER_COUNT, ORDER_NAME, ORDERS };

/*
 * The items whose name, type or phase contains `filter`, in any case. Resources have reloads for
 * their growth, and their phase for their growth by cycle.
 */
GPtrArray *sight_list(const struct sight *sight, enum listing listing, const char *filter,
                      enum order order);

/* "+1.5 MiB", "-3", "0". */
struct viz_words growth_words(struct viz_value growth);

#endif
