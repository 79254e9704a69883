/* Finds what the hooks forward to. This runs in the first hook, so it must not allocate. */
#include "recorder/hooks/next.h"

#include "recorder/hooks/extensions.h"
#include "recorder/hooks/operators.h"
#include "wire/recorder.h"

#include <errno.h>

struct next next;

static const struct link_map *own_image;
static bool is_attached;

static struct definition definition_from(const struct link_map *image, const char *name)
{
    for (; image; image = image->l_next) {
        const image_symbol *symbol = image_find_function(image, name);
        if (!symbol || (is_attached && image == own_image))
            continue;
        void *function = (void *)(image->l_addr + symbol->st_value);
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
            function = ((void *(*)(void))function)();
        return (struct definition){image, function};
    }
    return (struct definition){NULL, NULL};
}

struct definition next_definition(const char *name)
{
    return definition_from(is_attached ? image_first() : own_image->l_next, name);
}

struct definition first_definition(const char *name)
{
    return definition_from(image_first(), name);
}

bool next_is_overridden(const char *name)
{
    return !is_attached && first_definition(name).image != own_image;
}

static bool has_sanitizer(void)
{
    static const char *const marks[] = {"__asan_init", "__tsan_init", "__msan_init",
                                        "__hwasan_init", "__sanitizer_get_allocated_size"};
    for (size_t i = 0; i < LENGTH_OF(marks); i++) {
        /* Libraries define such names as stubs, but only a sanitizer also brings a malloc. */
        const struct link_map *image = first_definition(marks[i]).image;
        if (image && image_find_function(image, "malloc"))
            return true;
    }
    return false;
}

/* Those that exist at start-up belong to the loader's auditors. */
static const struct r_debug_extended *last_namespace(const struct link_map *loader)
{
    const struct r_debug_extended *last = image_find_variable(loader, "_r_debug");
    while (last && image_has_later_namespace(last))
        last = last->r_next;
    return last;
}

static void note_last_at_start(void)
{
    for (const struct link_map *image = own_image; image; image = image->l_next)
        next.last_at_start = image;
}

void next_accept_own_malloc(void)
{
    next.blindness = 0;
    next.passes_through = false;
    next.has_own_malloc = true;
    note_last_at_start();
}

void next_resolve_once(void)
{
    int saved_errno = errno;
    own_image = image_at(_DYNAMIC);
    const struct link_map *c_library = next.c_library =
        next_definition("gnu_get_libc_version").image;
    if (has_sanitizer())
        next.blindness = WIRE_GAP_SANITIZER;
    else if (!c_library) /* after dlopen it is ahead of us, and no hook is ever called */
        next.blindness = WIRE_GAP_LOADED_LATE;
    else if (next_is_overridden("malloc") || next_is_overridden("calloc") ||
             next_is_overridden("free"))
        next.blindness = WIRE_GAP_OWN_MALLOC;
    next.command_is_gate = image_find_variable(image_first(), WIRE_COMMAND_SYMBOL);
    next.passes_through = next.blindness || next.command_is_gate;

#define X(name) next.name = (c_library ? next_definition : first_definition)(#name).function;
    NEXT_ALLOCATOR_FUNCTIONS(X)
    NEXT_OTHER_FUNCTIONS(X)
#undef X
#define X(name)        \
    next.direct.name = \
        next_is_overridden(#name) ? first_definition(#name).function : (void *)next.name;
    NEXT_ALLOCATOR_FUNCTIONS(X)
#undef X
    next.allocator = next_definition("malloc").image;
    if (next.allocator != c_library)
        next.allocator_code = image_range(next.allocator);
    const struct link_map *loader = first_definition("_dl_debug_state").image;
    next.loader_code = image_range(loader);
    next.last_namespace = loader ? last_namespace(loader) : NULL;
    next.own_code = image_range(own_image);
    /* Without the heap hooks, this may be running after the first dlopen. */
    if (!next.passes_through)
        note_last_at_start();
    operators_resolve();
    next.resolved = true;
    if (!next.passes_through)
        extensions_hook(next.allocator != c_library);
    errno = saved_errno;
}

void next_resolve_attached(const struct link_map *c_library)
{
    is_attached = true;
    next.blindness = 0;
    next.c_library = c_library;
    next.detoured_code = image_range(c_library);
    next.allocator = first_definition("malloc").image;
    next.allocator_code = image_range(next.allocator == c_library ? NULL : next.allocator);
}
