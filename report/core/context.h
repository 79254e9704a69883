/* What an analysis works from: an open record and the user's settings. */
#ifndef REPORT_CONTEXT_H
#define REPORT_CONTEXT_H

#include "core/stacks.h"
#include "core/thresholds.h"

#include <record.h>
#include <stored.h>
#include <viz.h>

/* -1, 0 or 1, for sorting numbers. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* The policy file, with the command line laid over it. */
struct settings {
    GPtrArray *wrappers; /* globs for function names */
    bool no_teardown;
    double thresholds[THRESHOLD_LIMIT];
    struct policy *policy;      /* never NULL */
    struct manifest *manifest;  /* NULL without --manifest */
    const char *platform;       /* one of the manifest's, or NULL */
    char *const *typed_command; /* being recorded, if the report goes only to whoever typed it */
};

/* A row of the process table. */
struct process_info {
    uint32_t id, parent;
    int64_t pid;
    const char *executable, *command;
    enum ending ending;
    int status;    /* the exit status or the signal; -1 if unknown */
    bool exited;   /* it ran its exit handlers, so what is left was really left */
    bool has_heir; /* a forked daemon took over its objects, and then exited */
    bool damaged;
    int64_t fatal_stack; /* that the signal which killed it interrupted, or 0 */
    int64_t peak_heap_bytes, peak_heap_count;
    int64_t peak_resident_bytes; /* 0 if it was not measured */
};

struct context {
    const char *path;
    bool is_temporary; /* the file is gone once the command ends */
    struct record *record;
    const struct settings *settings;
    struct stack_cache *stacks;
    GStringChunk *strings;
    GArray *processes; /* struct process_info, by id */

    /* Who holds what is costly to load, so the analyses that need it keep it here. */
    struct holdings *holdings, *holdings_at_mark;
    void (*free_holdings)(struct holdings *holdings);
    bool has_reviewed_helpers;
    struct receivers *receivers; /* NULL until asked for */
    void (*free_receivers)(struct receivers *receivers);
    GHashTable *creation_stacks; /* the ids of those that made objects; NULL until asked for */
    GHashTable *rules; /* arrays of suppressions, for a process_info or the text of a source */
    GPtrArray *recorded_rules; /* those of them that the record brought */

    const char *command;
    int64_t duration_ns;
    bool caller_only;
    bool has_symbols;     /* as the compiler wrote them; records of 0.1 have only short names */
    bool no_teardown;     /* said when recording or when reading */
    double object_sample; /* 1 if every object was recorded */
    int64_t heap_sample_bytes; /* 0 if every block was; heap counts are stored already scaled */
};

struct context *context_open(const char *path, const struct settings *settings, GError **error);
void context_close(struct context *context);

/* Never NULL: a process that the record lacks counts as damaged. */
const struct process_info *context_process(const struct context *context, uint32_t id);

/* The one with the highest peak of the heap; NULL if there is none. */
const struct process_info *context_largest_process(const struct context *context);

/* A copy that lasts as long as the context. Equal texts give one pointer, and NULL gives NULL. */
const char *context_text(struct context *context, const char *text);

/* Why a module's debug information could not be read, or NULL if it could or there is none. */
const char *context_debug_problem(const struct context *context, const char *module);

/* The path under which a user finds the record, or NULL. */
static inline const char *context_kept_path(const struct context *context)
{
    return context->is_temporary ? NULL : context->path;
}

static inline bool context_is_sampled(const struct context *context)
{
    return context->heap_sample_bytes || context->object_sample < 1;
}

/* A count or size of the objects that were recorded, as an estimate for all of them. */
int64_t context_scale_objects(const struct context *context, int64_t recorded);

static inline double context_threshold(const struct context *context, enum threshold threshold)
{
    return context->settings->thresholds[threshold];
}

/* Never NULL: 0, which is how a NULL column reads, gives the empty stack. */
static inline const struct viz_stack *context_stack(struct context *context, int64_t id)
{
    return stack_cache_get(context->stacks, id);
}

#endif
