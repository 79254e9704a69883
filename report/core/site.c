/* Tells the user's frames from the system's, and a cause from the helpers that it went through. */
#include "core/site.h"

#include "core/glob.h"

#include <string.h>

static const char *const runtime_modules[] = {"libc.so*",
                                              "libc-[0-9]*.so",
                                              "ld-*.so*",
                                              "libpthread[.-]*",
                                              "libdl[.-]*",
                                              "libm.so*",
                                              "libstdc++.so*",
                                              "libc++.so*",
                                              "libc++abi.so*",
                                              "libgcc_s.so*",
                                              "libjemalloc*",
                                              "libmimalloc*",
                                              "libtcmalloc*",
                                              "libtrack.so*",
                                              "libtrack-recorder.so",
                                              "linux-vdso*",
                                              NULL};

/* These may be linked into the program itself. */
static const char *const runtime_functions[] = {
    "operator new*", "operator delete*", "_start", "__libc_*", "__cxa_*", "_GLOBAL__sub_I_*", NULL};

static const char *const library_functions[] = {"std::*", "__gnu_cxx::*", NULL};

static const char *const library_modules[] = {
    "/lib/*", "/lib32/*", "/lib64/*", "/usr/lib/*", "/usr/lib32/*", "/usr/lib64/*", NULL};

static const char *const library_files[] = {"/usr/include/*",          "/usr/local/include/*",
                                            "*/include/c++/*",         "*/lib/gcc/*/include/*",
                                            "*/lib/clang/*/include/*", "*/include/track.h",
                                            "*/include/track.hpp",     NULL};

static bool is_among(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (glob_matches(*patterns, text))
            return true;
    return false;
}

enum frame_owner site_classify(const struct viz_frame *frame, const GPtrArray *wrappers)
{
    g_autofree char *name = frame->function ? viz_short_name(frame->function) : NULL;
    g_autofree char *module = frame->module ? g_path_get_basename(frame->module) : NULL;
    /* Clang names its headers by way of /usr/bin/../lib/gcc/... */
    g_autofree char *file = frame->file ? g_canonicalize_filename(frame->file, "/.relative") : NULL;

    if (is_among(module, runtime_modules) || is_among(name, runtime_functions))
        return OWNER_RUNTIME;
    if (is_among(frame->module, library_modules) || is_among(file, library_files) ||
        is_among(name, library_functions))
        return OWNER_LIBRARY;
    for (unsigned i = 0; i < wrappers->len; i++)
        if (glob_matches_function(wrappers->pdata[i], frame->function))
            return OWNER_WRAPPER;
    return frame->line ? OWNER_USER : OWNER_USER_NO_LINE;
}

const struct viz_frame *site_of(const struct viz_stack *stack)
{
    const struct viz_frame *best = NULL;
    for (size_t i = 0; i < stack->count && !(best && frame_owner(best) == OWNER_USER); i++)
        if (!best || frame_owner(stack->frames[i]) < frame_owner(best))
            best = stack->frames[i];
    return best;
}

/* The stacks form a tree that grows from the innermost candidate line to its callers. */
struct call_path {
    const struct call_path *callee;
    const struct viz_frame *frame;
    unsigned callers, harmful_callers;
    bool harmful, harmless;
};

struct site_chooser {
    GHashTable *paths;
    unsigned max_helpers;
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
    struct site_chooser *chooser = g_new(struct site_chooser, 1);
    chooser->paths = g_hash_table_new_full(path_hash, path_equal, g_free, NULL);
    chooser->max_helpers =
        (unsigned)MIN(context_threshold(context, THRESHOLD_SITE_MAX_HELPERS), G_MAXINT);
    return chooser;
}

void site_chooser_free(struct site_chooser *chooser)
{
    g_hash_table_unref(chooser->paths);
    g_free(chooser);
}

/* The frames that are as good a site as the best, innermost first. */
static GPtrArray *candidates(const struct site_chooser *chooser, const struct viz_stack *stack)
{
    GPtrArray *frames = g_ptr_array_new();
    const struct viz_frame *best = site_of(stack);
    for (size_t i = 0; i < stack->count && frames->len <= chooser->max_helpers; i++)
        if (frame_owner(stack->frames[i]) == frame_owner(best))
            g_ptr_array_add(frames, (void *)stack->frames[i]);
    return frames;
}

void site_chooser_add(struct site_chooser *chooser, const struct viz_stack *stack, bool harmful)
{
    g_autoptr(GPtrArray) frames = candidates(chooser, stack);
    struct call_path *callee = NULL;
    for (unsigned i = 0; i < frames->len; i++) {
        struct call_path key = {.callee = callee, .frame = frames->pdata[i]};
        struct call_path *path = g_hash_table_lookup(chooser->paths, &key);
        if (callee) {
            callee->callers += !path;
            callee->harmful_callers += harmful && !(path && path->harmful);
        }
        if (!path)
            g_hash_table_add(chooser->paths, path = g_memdup2(&key, sizeof key));
        path->harmful |= harmful;
        path->harmless |= !harmful;
        callee = path;
    }
}

const struct viz_frame *site_chooser_pick(const struct site_chooser *chooser,
                                          const struct viz_stack *harmful)
{
    g_autoptr(GPtrArray) frames = candidates(chooser, harmful);
    const struct call_path *callee = NULL;
    const struct viz_frame *first_unshared = NULL;
    for (unsigned i = 0; i < frames->len; i++) {
        struct call_path key = {.callee = callee, .frame = frames->pdata[i]};
        callee = g_hash_table_lookup(chooser->paths, &key);
        if (!callee || !callee->harmless)
            return key.frame;
        if (!first_unshared && callee->callers == callee->harmful_callers)
            first_unshared = key.frame;
    }
    /* No caller explains the harm alone: stop at the first line that has no innocent caller. */
    return first_unshared ? first_unshared : site_of(harmful);
}
