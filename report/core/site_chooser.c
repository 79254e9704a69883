/* Tells a cause from the helpers that it went through, by what their other callers did. */
#include "core/site.h"

#include <math.h>

enum {
    MOST_LINES = 64,
    SURE_CALLS = 1000,           /* what a stack counts for when its caller gives no counts */
    MOST_LINES_OF_A_WRAPPER = 2, /* a function with more is a part of the program's own flow */
    CALLEES_OF_A_DISPATCHER =
        6, /* no statement calls so many functions, except through a pointer */
};

/* Below this chance, harm did not just happen to spare some callers. */
static const double LUCK = 0.02;
static const double MOST_CALLS = 0.75;

/* What was worked out about a path, which many stacks share. It holds until more are counted. */
struct verdict {
    double as_of_calls;
    bool holds;
};

/* The stacks form a tree that grows from the innermost candidate line to its callers. */
struct call_path {
    const struct call_path *callee;
    const struct viz_frame *frame;
    struct call_path *first_caller, *next_caller;
    double calls, harmful;
    struct verdict is_helper, is_shared_lookup;
};

struct function_use {
    unsigned lines;
    double calls;
    const struct call_path *innermost[MOST_LINES_OF_A_WRAPPER]; /* its lines that begin a path */
};

/* The first few functions that one line calls. */
struct callees {
    const char *functions[CALLEES_OF_A_DISPATCHER];
};

struct site_chooser {
    GHashTable *paths, *frames, *functions;
    size_t most_lines;
    double calls;
    bool counts_references;
};

static guint path_hash(const void *key)
{
    const struct call_path *path = key;
    return g_direct_hash(path->callee) * 31 + g_direct_hash(path->frame);
}

static gboolean path_equal(const void *left, const void *right)
{
    const struct call_path *a = left, *b = right;
    return a->callee == b->callee && a->frame == b->frame;
}

struct site_chooser *site_chooser_new(const struct context *context)
{
    struct site_chooser *chooser = g_new0(struct site_chooser, 1);
    chooser->paths = g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
    chooser->frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    chooser->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    chooser->most_lines =
        (size_t)MIN(context_threshold(context, THRESHOLD_SITE_MAX_HELPERS) + 1, MOST_LINES);
    return chooser;
}

struct site_chooser *site_chooser_for_references(const struct context *context)
{
    struct site_chooser *chooser = site_chooser_new(context);
    chooser->counts_references = true;
    return chooser;
}

void site_chooser_free(struct site_chooser *chooser)
{
    g_hash_table_unref(chooser->paths);
    g_hash_table_unref(chooser->frames);
    g_hash_table_unref(chooser->functions);
    g_free(chooser);
}

static struct call_path *find_path(const struct site_chooser *chooser,
                                   const struct call_path *callee, const struct viz_frame *frame)
{
    return g_hash_table_lookup(chooser->paths, &(struct call_path){callee, .frame = frame});
}

static void note_callee(struct callees *callees, const char *function)
{
    for (size_t i = 0; i < CALLEES_OF_A_DISPATCHER; i++) {
        callees->functions[i] = callees->functions[i] ?: function;
        if (callees->functions[i] == function)
            return;
    }
}

/* Such as `command->run()`. The mistake is in what it calls. */
static bool dispatches(const struct site_chooser *chooser, const struct viz_frame *frame)
{
    const struct callees *callees = g_hash_table_lookup(chooser->frames, frame);
    return callees->functions[CALLEES_OF_A_DISPATCHER - 1];
}

static void count_function(struct site_chooser *chooser, const struct call_path *path, double calls)
{
    const struct viz_frame *frame = path->frame;
    struct function_use *use = g_hash_table_lookup(chooser->functions, frame->function);
    if (!use)
        g_hash_table_insert(chooser->functions, (void *)frame->function,
                            use = g_new0(struct function_use, 1));
    struct callees *callees = g_hash_table_lookup(chooser->frames, frame);
    use->lines += !callees;
    if (!callees)
        g_hash_table_insert(chooser->frames, (void *)frame, callees = g_new0(struct callees, 1));
    if (path->callee)
        note_callee(callees, path->callee->frame->function);
    use->calls += calls;
    if (!path->callee && use->innermost[0] != path)
        use->innermost[use->innermost[0] != NULL] = path;
}

void site_chooser_count(struct site_chooser *chooser, const struct viz_stack *stack,
                        int64_t harmful, int64_t calls)
{
    const struct viz_frame *lines[MOST_LINES];
    size_t count = site_lines(stack, chooser->counts_references, lines, chooser->most_lines);
    calls = MAX(calls, harmful);
    chooser->calls += (double)calls;
    struct call_path *callee = NULL;
    for (size_t i = 0; i < count && calls > 0; i++) {
        struct call_path *path = find_path(chooser, callee, lines[i]);
        if (!path) {
            path = g_new(struct call_path, 1);
            *path = (struct call_path){callee, lines[i],
                                       .next_caller = callee ? callee->first_caller : NULL};
            if (callee)
                callee->first_caller = path;
            g_hash_table_add(chooser->paths, path);
        }
        path->calls += (double)calls;
        path->harmful += (double)harmful;
        count_function(chooser, path, (double)calls);
        callee = path;
    }
}

void site_chooser_add(struct site_chooser *chooser, const struct viz_stack *stack, bool harmful)
{
    site_chooser_count(chooser, stack, harmful ? SURE_CALLS : 0, SURE_CALLS);
}

static bool has_one_caller(const struct call_path *path)
{
    return path->first_caller && !path->first_caller->next_caller;
}

struct callers {
    unsigned harmful, innocent;
    double harmful_calls;
    const struct call_path *last_harmful;
};

static struct callers count_callers(const struct call_path *path)
{
    struct callers callers = {0};
    for (const struct call_path *caller = path->first_caller; caller;
         caller = caller->next_caller) {
        if (caller->harmful > 0) {
            callers.harmful++;
            callers.harmful_calls += caller->calls;
            callers.last_harmful = caller;
        } else {
            callers.innocent++;
        }
    }
    return callers;
}

/* Whether harm spared some caller, here or further out, by more than luck. */
static bool surely_serves_innocents(const struct call_path *path)
{
    struct callers callers = count_callers(path);
    if (callers.innocent == 0) {
        for (const struct call_path *caller = path->first_caller; caller;
             caller = caller->next_caller)
            if (surely_serves_innocents(caller))
                return true;
        return false;
    }
    double log_choices = lgamma(callers.harmful + callers.innocent + 1) -
                         lgamma(callers.harmful + 1) - lgamma(callers.innocent + 1);
    return path->harmful >= callers.harmful_calls ||
           path->harmful * log(callers.harmful_calls / path->calls) + log_choices < log(LUCK);
}

static const struct function_use *use_of(const struct site_chooser *chooser,
                                         const struct call_path *path)
{
    return g_hash_table_lookup(chooser->functions, path->frame->function);
}

static bool is_chain_of_wrappers(const struct site_chooser *chooser, const struct call_path *path,
                                 const struct call_path *fork)
{
    for (const struct call_path *link = fork; link != path; link = link->callee)
        if (use_of(chooser, link)->lines > MOST_LINES_OF_A_WRAPPER)
            return false;
    return true;
}

/*
 * Too few harmful calls to be sure. A helper is then known by its shape: every call passes through
 * it, or it is called from several functions, one of them harmful.
 */
static bool looks_shared(const struct site_chooser *chooser, const struct call_path *path,
                         const struct call_path *fork)
{
    struct callers callers = count_callers(fork);
    if (!path->callee && path->calls >= MOST_CALLS * chooser->calls && callers.innocent > 0)
        return true;
    if (callers.harmful != 1)
        return callers.innocent >= callers.harmful;
    for (const struct call_path *caller = fork->first_caller; caller; caller = caller->next_caller)
        if (caller->frame->function != callers.last_harmful->frame->function)
            return true;
    return false;
}

/* From `path` out to `fork` there is one caller after another; `fork` has several. */
static bool judge_helper(const struct site_chooser *chooser, const struct call_path *path,
                         const struct call_path *fork)
{
    bool is_chain = is_chain_of_wrappers(chooser, path, fork);
    if (chooser->counts_references && !is_chain)
        return false;
    return surely_serves_innocents(fork) || (is_chain && looks_shared(chooser, path, fork));
}

/* A cache takes on one line for a hit and on another for a miss, and each may have its own callers.
 */
static bool judge_shared_lookup(const struct site_chooser *chooser, const struct call_path *path)
{
    const struct function_use *use = use_of(chooser, path);
    if (!chooser->counts_references || path->callee || !use->innermost[1] ||
        use->lines > MOST_LINES_OF_A_WRAPPER || !name_is_lookup(path->frame->function))
        return false;
    const struct call_path *other = use->innermost[use->innermost[0] == path];
    for (const struct call_path *caller = other->first_caller; caller; caller = caller->next_caller)
        if (caller->harmful == 0 && !find_path(chooser, path, caller->frame))
            return true;
    return false;
}

static bool is_helper(const struct site_chooser *chooser, struct call_path *path,
                      const struct call_path *fork)
{
    if (path->is_helper.as_of_calls < chooser->calls)
        path->is_helper = (struct verdict){chooser->calls, judge_helper(chooser, path, fork)};
    return path->is_helper.holds;
}

static bool is_shared_lookup(const struct site_chooser *chooser, struct call_path *path)
{
    if (path->is_shared_lookup.as_of_calls < chooser->calls)
        path->is_shared_lookup =
            (struct verdict){chooser->calls, judge_shared_lookup(chooser, path)};
    return path->is_shared_lookup.holds;
}

static bool is_named_wrapper(const struct site_chooser *chooser, const struct call_path *path)
{
    return chooser->counts_references && frame_role(path->frame) != NAME_PLAIN &&
           use_of(chooser, path)->calls >= chooser->calls;
}

const struct viz_frame *site_chooser_pick(const struct site_chooser *chooser,
                                          const struct viz_stack *harmful)
{
    const struct viz_frame *lines[MOST_LINES];
    size_t count = site_lines(harmful, chooser->counts_references, lines, chooser->most_lines);
    struct call_path *paths[MOST_LINES];
    size_t known = 0;
    while (known < count &&
           (paths[known] = find_path(chooser, known ? paths[known - 1] : NULL, lines[known])) &&
           !(known && dispatches(chooser, lines[known])))
        known++;

    size_t at = 0;
    while (at + 1 < known) {
        size_t fork = at;
        while (fork + 1 < known && has_one_caller(paths[fork]))
            fork++;
        if (fork + 1 < known && is_helper(chooser, paths[at], paths[fork]))
            at = fork + 1;
        else if (is_named_wrapper(chooser, paths[at]) || is_shared_lookup(chooser, paths[at]))
            at++;
        else
            break;
    }
    return count ? lines[at] : NULL;
}
