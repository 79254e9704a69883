/* Who holds what, at the end of a run or at one mark. Things refer to each other by index. */
#ifndef REPORT_HOLDINGS_HOLDINGS_H
#define REPORT_HOLDINGS_HOLDINGS_H

#include "core/arrays.h"
#include "findings/finding.h"

#define NO_INDEX UINT32_MAX

/* Holders lie anywhere in memory, so loops over millions ask for them this many steps early. */
enum { FETCH_AHEAD = 12 };

enum source_kind {
    SOURCE_OBJECTS = COUNTS_OBJECTS,
    SOURCE_REFERENCES = COUNTS_REFERENCES,
    SOURCE_ANONYMOUS = COUNTS_ANONYMOUS,
    SOURCE_INFERRED = SITE_COUNTS
};

/* Where objects were made or references taken: a row of object_site, or an inferred line. */
struct source {
    uint32_t id, process;
    enum source_kind kind;
    const char *type, *tag;
    uint32_t stack, end_stack, block_stack;
    const char *own_type; /* read it with own_type_of */
    bool kept, knows_own_type, is_probed, knows_probe;
    int64_t total, live, late, guessed;

    const struct viz_frame *line;         /* read it with source_line */
    const struct viz_frame *release_line; /* NULL unless inferred */
    enum confidence confidence;
    GPtrArray *suspects;   /* NULL unless inferred */
    bool is_total_partial; /* it was inferred from only some of the takes */
};

struct tracked {
    int64_t id, bytes, references, most_references;
    int64_t newest_take; /* orders the latest takes of different objects */
    uint32_t source, newest_source, parent, ended_stack, rises;
    uint32_t first_hold, end_hold; /* the references on it */
    uint8_t origin, state, guessed;
    bool is_alive, kept;
    bool was_evicted; /* its table was freed while it had handles that never came back */
    bool is_rising;   /* its count was still reaching new heights near the end */
};

/* Like references on one object. One with a count of 0 says that a parent owns the object. */
struct hold {
    uint32_t object, source;
    uint32_t holder; /* an object, alive or not, or NO_INDEX */
    uint32_t place;  /* an id in holder_place, or 0 */
    uint32_t count, holders;
    uint32_t copied_from;
    uint8_t with;
    bool is_dead;
    bool is_presumed; /* the program did not name the holder */
};

/* A hold as its holder sees it. It repeats what walks need, to spare them a cache miss each. */
struct held {
    uint32_t hold, object, place;
    uint32_t source; /* NO_INDEX where a parent owns the object without a reference */
};

struct place {
    enum place_kind kind;
    const char *name;
    uint32_t allocated_stack, freed_stack;
};

struct moment {
    uint32_t process; /* 0 for the end of every process */
    int64_t epoch;
};

struct holdings {
    struct context *context;
    struct moment moment;
    GArray *sources, *objects, *holds;
    GArray *children; /* the live objects that have a parent */
    GHashTable *places;

    /* What each object holds: from held[first_held[i]] up to held[first_held[i + 1]]. */
    uint32_t *first_held;
    struct held *held;

    struct causes *causes; /* see causes.h */
    size_t drawing_work;   /* references looked at for pictures so far */
};

/* These belong to the context. One of a mark lasts until another mark is asked for. */
struct holdings *holdings_at_end(struct context *context);
struct holdings *holdings_at(struct context *context, struct moment moment);

/* NULL for the id 0. */
const struct place *holdings_place(const struct holdings *holdings, uint32_t id);
const char *holdings_key(const struct holdings *holdings, uint32_t object);

/* NO_INDEX if the record has no such row. */
uint32_t holdings_find_source(const struct holdings *holdings, int64_t id);
uint32_t holdings_find_object(const struct holdings *holdings, int64_t id);

/* The line that a finding chose for it, or else its innermost one above retain() and the like. */
const struct viz_frame *source_line(const struct holdings *holdings, struct source *source);
const struct viz_frame *first_line(struct context *context, uint32_t stack);

static inline struct source *source_at(const struct holdings *holdings, uint32_t index)
{
    return &g_array_index(holdings->sources, struct source, index);
}

static inline struct tracked *object_at(const struct holdings *holdings, uint32_t index)
{
    return &g_array_index(holdings->objects, struct tracked, index);
}

static inline struct hold *hold_at(const struct holdings *holdings, uint32_t index)
{
    return &g_array_index(holdings->holds, struct hold, index);
}

static inline struct source *object_source(const struct holdings *holdings, uint32_t object)
{
    return source_at(holdings, object_at(holdings, object)->source);
}

static inline bool place_is_global(const struct place *place)
{
    return place && place->kind == PLACE_GLOBAL;
}

static inline bool has_live_holder(const struct hold *hold)
{
    return hold->holder != NO_INDEX && !hold->is_dead;
}

#endif
