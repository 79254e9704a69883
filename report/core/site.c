/* Tells the user's frames from the system's. */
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

size_t site_lines(const struct viz_stack *stack, bool counts_references,
                  const struct viz_frame **lines, size_t most)
{
    const struct viz_frame *best = site_of(stack), *skipped = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stack->count && count < most; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (frame_owner(frame) != frame_owner(best))
            continue;
        enum name_role role = counts_references && !count ? frame_role(frame) : NAME_PLAIN;
        /* Whatever a smart pointer calls to do its counting is a helper too. */
        if (counts_references && !count && !skipped && i + 1 < stack->count &&
            frame_owner(stack->frames[i + 1]) == frame_owner(best) &&
            frame_role(stack->frames[i + 1]) == NAME_SMART_POINTER)
            role = NAME_SMART_POINTER;
        if (role == NAME_SMART_POINTER || (role == NAME_COUNTS && !skipped))
            skipped = frame;
        else
            lines[count++] = frame;
    }
    if (count == 0 && skipped && most)
        lines[count++] = skipped;
    return count;
}

static bool says_nothing(const struct viz_frame *frame)
{
    static const char *const endings[] = {"alloc", "Alloc", "llocate", "strdup", "memdup"};
    for (size_t i = 0; frame->function && i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(frame->function, endings[i]))
            return true;
    return !frame->function;
}

const struct viz_frame *site_of_memory(const struct viz_stack *stack)
{
    const struct viz_frame *lines[4];
    size_t count = site_lines(stack, false, lines, G_N_ELEMENTS(lines));
    for (size_t i = 0; i < count; i++)
        if (!says_nothing(lines[i]))
            return lines[i];
    return count ? lines[0] : NULL;
}
