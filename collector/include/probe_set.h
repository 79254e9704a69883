/* What the probes of a run ask for. docs/probe-files.md describes the files that they come from. */
#ifndef COLLECTOR_PROBE_SET_H
#define COLLECTOR_PROBE_SET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The arrays hold texts of the set. */
struct probe {
    const char *name, *summary;
    const char *source; /* a built-in's name, or a path */
    bool is_option; /* from the command line, where each function is meant to be there and called */
    bool is_builtin;
    bool is_optional; /* nobody asked for it, so what it cannot follow is no gap */
    GPtrArray *libraries, *wrappers, *internal_functions, *internal_libraries, *weak_libraries;
    GPtrArray *count_libraries; /* of the system, in which updates are hooked too */
    GPtrArray *environment;     /* names and values in turn */
    GHashTable *tables;
};

enum probe_model { MODEL_COUNTED, MODEL_HANDLE, MODEL_DESCRIPTOR, MODEL_SCOPE };

enum probe_action {
    PROBE_CREATE,
    PROBE_TAKE,
    PROBE_RELEASE,
    PROBE_DESTROY,
    PROBE_RECEIVE,
    PROBE_PARENT,
    PROBE_RESIZE,
    PROBE_BIND,
    PROBE_SELECT,
    PROBE_ENTER,
    PROBE_CLEAR,  /* its `object` is an owner, whose handles all end */
    PROBE_EXPECT, /* a take that is seen only afterwards has begun */
    /* These concern no type. */
    PROBE_FRAME,
    PROBE_CYCLE,
    PROBE_LOOKUP,
    PROBE_LOADER,
    PROBE_UPDATE, /* the instructions in its functions that change counts; see struct count_place */
    /* Of an allocator: `bytes` is the size, and `object` the block unless that is the result. */
    PROBE_ALLOCATE,
    PROBE_REALLOCATE, /* its `object` is the old block */
    PROBE_DEALLOCATE,
};

enum { COUNT_LARGEST_SHIFT = 16 };

/* Where objects whose count is changed in line have it. Their heap block stands for them. */
struct count_place {
    uint64_t block_bytes; /* 0 for any */
    uint16_t offset;
    uint8_t shift;    /* the bits of its word below it */
    bool omits_first; /* it is 0 while there is one reference */
};

/* What a call says about an image. The first is always given. */
enum image_detail {
    IMAGE_BLOCK, /* width * 10000 + height * 100 + bytes; for a single texel, only the bytes */
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_DEPTH,
    IMAGE_LAYERS,
    IMAGE_SAMPLES,
    IMAGE_LEVELS, /* if given, the image is the whole of its object */
    IMAGE_LEVEL,
    IMAGE_FACE,
    IMAGE_SLOT, /* for a call that names its object, and may be the first to give it a slot */
    IMAGE_DETAILS
};

/* In GL, an image's slot says what its dimensions mean. Others have layers for their depth. */
enum image_shape { SHAPE_VOLUME, SHAPE_CUBE, SHAPE_ROWS, IMAGE_SHAPES };

struct probe_type {
    const struct probe *probe;
    const char *name;
    unsigned number;
    enum probe_model model;
    const struct probe_type *scope;
    bool is_shared, is_gpu, is_exact;
    bool is_estimated;                       /* its sizes are */
    bool is_implicit;                        /* giving an unknown handle a size creates it */
    bool may_remain;                         /* at exit, so that only its growth is judged */
    uint32_t shapes[IMAGE_SHAPES];           /* the slot of each, or 0 */
    const struct probe_rule *take, *release; /* only if its count has a place */
    struct count_place place;
    bool learns_count; /* by watching its take function */
    unsigned actions;  /* a bit for each that it has a rule for */
};

/* A compiled expression; 0 is none. */
typedef uint16_t probe_expression;

struct probe_rule {
    const struct probe *probe;
    const struct probe_type *type;
    enum probe_action action;
    GPtrArray *functions; /* shell patterns */
    bool is_after;        /* the function must return first */
    uint8_t allocator;    /* the wire_allocator that its function belongs to, or 0 */
    bool is_by_slot;      /* `object` gives the slot that the object is bound to */
    bool is_within;       /* `other` is where the handle has its meaning */
    bool is_for_all;      /* a clear, whoever the owner */
    bool adds_mipmaps;    /* a resize */
    probe_expression when, repeat, object, bytes, text, class_id, script;
    probe_expression count; /* for a handle: the slot of a create, or else the unit of a slot */
    probe_expression image[IMAGE_DETAILS];
    uint64_t helpers; /* a bit for each that its expressions call */
    /* The holder, parent, part, slot, owner, end of a range or scope to share with. */
    probe_expression other;
};

struct probe_set {
    GPtrArray *probes, *types, *rules;
    GPtrArray *helpers; /* names of the functions that expressions call */
    GArray *steps;
    unsigned allocator_count;
    unsigned lua_helpers_end; /* among the helpers, or 0 */
    GStringChunk *texts;
};

struct probe_set *probe_set_new(void);
void probe_set_free(struct probe_set *set);

const char *probe_set_text(struct probe_set *set, const char *text);
struct probe *probe_set_add_probe(struct probe_set *set, const char *name);
struct probe_type *probe_set_add_type(struct probe_set *set, const struct probe *probe,
                                      const char *name, enum probe_model model);
struct probe_rule *probe_set_add_rule(struct probe_set *set, const struct probe *probe,
                                      struct probe_type *type, enum probe_action action);

/* A probe with a PROBE_UPDATE rule but no such type only surveys what looks like counts. */
void probe_set_add_count(struct probe_set *set, const struct probe *probe, const char *name,
                         struct count_place place);

/* Gives the number for the rules of a further allocator. */
uint8_t probe_set_add_allocator(struct probe_set *set);

/* Whether so many rules and names fit in a run. */
bool probe_set_check(const struct probe_set *set, GError **error);

/* Adds the variables that the probes ask for, as g_environ_setenv does. `set` may be NULL. */
char **probe_set_environment(const struct probe_set *set, char **environment);

/* Expressions */

enum probe_input {
    INPUT_ARGUMENTS = 1,
    INPUT_RESULT = 2,
    INPUT_OBJECT = 4,
    INPUT_INDEX = 8,
};

struct probe_table_entry {
    uint32_t key;
    int64_t value;
};

void probe_add_table(struct probe_set *set, struct probe *probe, const char *name,
                     const GArray *entries, int64_t fallback);

/*
 * Compiles one of a rule's expressions, which may use the probe_input among `inputs`. If it uses
 * the result, the rule comes after the call. Gives 0 on failure.
 */
probe_expression probe_compile(struct probe_set *set, struct probe_rule *rule, const char *text,
                               unsigned inputs, GError **error);

/* Has the functions found through which the recorder asks Lua. It is no gap if they are absent. */
void probe_set_ask_lua(struct probe_set *set);

/* Once a release has returned, the object may be gone. */
static inline bool probe_rule_may_count(const struct probe_rule *rule)
{
    return rule->action <= PROBE_TAKE || (rule->action <= PROBE_DESTROY && !rule->is_after);
}

/* Has the recorder find out where a counted type keeps its count. Add its rules first. */
void probe_set_learn_count(struct probe_set *set, struct probe_type *type);

#endif
