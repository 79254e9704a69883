/* The state that the files of this folder share. */
#ifndef COLLECTOR_PROBES_MODEL_H
#define COLLECTOR_PROBES_MODEL_H

#include "base/map.h"
#include "probes/probes.h"

#include <probe_set.h>
#include <wire/probe.h>

enum { SMALLEST_PILE = 8 }; /* of references on one object that nothing explains */

struct rule_state {
    bool was_found, was_called;
};

struct type_state {
    bool is_unsound; /* one of its releases is not hooked, so everything would seem to leak */
    bool is_inlined; /* so only an object whose count and block bear it out can be judged */
    bool has_counts; /* the library's own count was read */
    bool has_early_release; /* of an object that nothing was known about */
    bool is_disputed;       /* some object's count was changed unseen */
    bool is_pooled;         /* an object that is no heap block has ended */
    bool has_updates;       /* some of its takes and releases are seen as instructions, not calls */
    int32_t count_offset;   /* in the object, by those instructions */
};

/* What is known about a module's code, for telling the user's calls from a library's. */
struct probed_module {
    bool is_system, is_runtime, is_internal, is_weak;
    GArray *internal; /* ranges of functions whose objects are the library's own */
};

struct probes {
    struct run *run;
    const struct probe_set *set;
    struct probe_set *empty_set; /* which `set` is in a run without probes */
    struct wire_board *board;
    int board_file;
    uint32_t patch_count;
    uint64_t descriptor_end; /* above all that any process has opened */
    struct rule_state *rules;
    struct type_state *types;
    uint64_t found_helpers;        /* a bit for each */
    GHashTable *operator_refusals; /* by path; see probes_follow_operators */
    GHashTable *announced;         /* probes */
    GHashTable *modules;           /* by path */
    GArray *origins;               /* struct origin, by stack */
};

/* An object that a probe has seen. A counted one stays after its end, to catch misuse. */
struct probed_object {
    uint64_t name;
    uint64_t value;  /* what the library calls it */
    uint64_t parent; /* or a handle's owner */
    GArray *parts;   /* the sizes of a texture's levels, and the like */
    stack_id born;
    stack_id allocated;        /* of its heap block, if has_block */
    uint32_t references;       /* once it is destroyed: those that were still held */
    uint32_t first_references; /* those that it had when it was first seen, if not at its birth */
    uint32_t dead_takes;       /* since it was destroyed, and not yet released */
    int32_t user_surplus;      /* takes less releases by the user's own code */
    uint32_t last_take;        /* rises with time, within a process */
    uint32_t tid;              /* of the one thread that has touched it, or 0 */
    uint32_t slot;             /* the first that a handle was bound to, or 0 */
    uint16_t block_offset;     /* from the start of its heap block, if has_block */
    uint8_t type;
    uint8_t late_takes; /* that had been taken for first references */
    bool is_live : 1;
    bool is_dying : 1;     /* the library may still be counting the last reference */
    bool is_doubted : 1;   /* counts differed while threads raced, which may mean nothing */
    bool is_uncounted : 1; /* its first count is not known */
    bool has_block : 1;
    bool is_dynamic : 1;                 /* it is known to have been made, unlike a static object */
    bool was_touched : 1, was_taken : 1; /* by the user's own code */
    bool has_holders : 1, has_size : 1;
    bool is_listed : 1; /* by the kernel, as an open descriptor */
};

struct probed {
    struct probes *probes;
    struct process *process;
    struct map objects;
    struct probe_scopes *scopes;
    struct members *members;
    struct map expectations; /* see expected.c */
    GPtrArray *class_names;  /* texts of the run, by the recorder's numbers */
    uint32_t takes;
    uint32_t counting_tid; /* the thread that has changed counts in line; UINT32_MAX for several */
    struct survey *survey; /* or NULL */
    uint64_t last_listed;  /* descriptor, in the kernel's list at exit */
};

/* Puts a probe into the record, once. An optional one waits until one of its functions is found. */
void probes_announce(struct probes *probes, const struct probe *probe);

/* Whether a probe was asked for; with NULL, whether any was. */
bool probes_is_wanted(const struct probes *probes, const struct probe *probe);
#define PROBE_GAP(probes, probe, ...) \
    (probes_is_wanted(probes, probe) ? run_gap : run_note)((probes)->run, __VA_ARGS__)

/* See the table probe_pattern. */
void probes_store_pattern(struct run *run, enum pattern_role role, const char *pattern);

static inline const struct probe_rule *rule_at(const struct probes *probes, size_t number)
{
    return probes->set->rules->pdata[number];
}

static inline const struct probe_type *type_of(const struct probed *probed,
                                               const struct probed_object *object)
{
    return probed->probes->set->types->pdata[object->type];
}

/* Without its calls, objects would seem to leak. The kernel makes up for those of descriptors. */
static inline bool rule_is_vital(const struct probe_rule *rule)
{
    return rule->type && rule->type->model != MODEL_DESCRIPTOR &&
           (rule->action == PROBE_TAKE || rule->action == PROBE_RELEASE ||
            rule->action == PROBE_DESTROY || rule->action == PROBE_CLEAR);
}

static inline bool rule_is_for_range(const struct probe_rule *rule)
{
    return rule->action == PROBE_DESTROY && rule->type->model == MODEL_DESCRIPTOR && rule->other;
}

static inline bool rule_is_survey(const struct probe_set *set, const struct probe_rule *rule)
{
    bool has_types = false;
    for (unsigned i = 0; rule->action == PROBE_UPDATE && i < set->types->len; i++) {
        const struct probe_type *type = set->types->pdata[i];
        has_types |= type->probe == rule->probe && type->take;
    }
    return rule->action == PROBE_UPDATE && !has_types;
}

static inline bool type_has(const struct probe_type *type, enum probe_action action)
{
    return type->actions >> action & 1;
}

#endif
