/*
 * These hooks are bound in at start-up and not exported: a program that looks for mallocx, to
 * learn whether it has jemalloc, must get the same answer with us as without.
 */
#include "recorder/hooks/extensions.h"

#include "recorder/attach/attachment.h"
#include "recorder/hooks/blocks.h"
#include "recorder/hooks/rebind.h"
#include "recorder/send.h"
#include "wire/extensions.h"

#include <string.h>

/* They all take at most five words, and one that takes fewer ignores the rest. */
typedef void *extension_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct extension {
    const char *name;
    extension_function *hook;
    enum wire_heap_action action;
    uint8_t block, size, count;
    extension_function *next;
};

enum {
#define X(name, ...) EXTENSION_##name,
    WIRE_EXTENSIONS(X)
#undef X
        EXTENSION_COUNT
};

static struct extension extensions[EXTENSION_COUNT];

/* argument[0] is 0, for the roles that a function does not have. */
static void *call(const struct extension *extension, const uintptr_t *argument,
                  const uint64_t *own_frame)
{
    void *block = (void *)argument[extension->block];
    size_t bytes = wire_heap_product(argument[extension->size],
                                     extension->count ? argument[extension->count] : 1);
    bool moves = extension->action == WIRE_HEAP_REALLOC || extension->action == WIRE_HEAP_RESIZE;
    hook frame = extension->action == WIRE_HEAP_FREE ? hook_begin_free(own_frame, block)
                 : moves                             ? hook_begin_realloc(own_frame, block)
                                                     : hook_begin(own_frame);
    void *result = extension->next(argument[1], argument[2], argument[3], argument[4], argument[5]);
    if (extension->action == WIRE_HEAP_REALLOC)
        return hook_end_realloc(frame, block, result, bytes);
    if (extension->action == WIRE_HEAP_RESIZE) {
        hook_end_realloc(frame, block, block, (size_t)result);
        return result;
    }
    if (extension->action == WIRE_HEAP_ALLOC_PAGES)
        return hook_end_alloc(frame, result, whole_pages(bytes));
    if (extension->action == WIRE_HEAP_GRANT && frame)
        scan_note_slack_use();
    if (extension->action == WIRE_HEAP_ALLOC)
        return hook_end_alloc(frame, result, bytes);
    if (extension->action == WIRE_HEAP_STRING && result && !block)
        return hook_end_alloc(frame, result, strlen(result) + 1);
    if (extension->action == WIRE_HEAP_FREE_MANY)
        send_text(WIRE_GAP, WIRE_GAP_BULK_FREE, extension->name);
    bool stored_block =
        extension->action == WIRE_HEAP_ALLOC_INTO && block && (int)(uintptr_t)result == 0;
    hook_end_alloc(frame, stored_block ? *(void **)block : NULL, bytes);
    return result;
}

#define X(name, ...)                                                                               \
    static void *hook_##name(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth, \
                             uintptr_t fifth)                                                      \
    {                                                                                              \
        const uintptr_t argument[] = {0, first, second, third, fourth, fifth};                     \
        return call(&extensions[EXTENSION_##name], argument, HOOK_FRAME);                          \
    }
WIRE_EXTENSIONS(X)
#undef X

static struct extension extensions[EXTENSION_COUNT] = {
#define X(name, action, ...) {#name, hook_##name, WIRE_HEAP_##action, __VA_ARGS__, NULL},
    WIRE_EXTENSIONS(X)
#undef X
};

static void *hook_named(const char *name, const void *bound)
{
    (void)bound;
    for (const struct extension *each = extensions; each < extensions + EXTENSION_COUNT; each++)
        if (each->next && each->name[0] == name[0] && strcmp(each->name, name) == 0)
            return (void *)each->hook;
    return NULL;
}

static bool hook_own_entry_points(void)
{
    bool all_hooked = true;
    for (struct extension *each = extensions; each < extensions + EXTENSION_COUNT; each++) {
        struct definition definition = first_definition(each->name);
        if (definition.image != next.allocator)
            continue;
        each->next = (extension_function *)definition.function;
        all_hooked &= rebind_definition(
            next.allocator, image_find_function(next.allocator, each->name), (void *)each->hook);
    }
    for (const struct link_map *image = image_first(); image; image = image->l_next)
        if (image != next.allocator)
            all_hooked &= rebind_references(image, hook_named);
    return all_hooked;
}

/*
 * A plugin loaded with RTLD_DEEPBIND, or a dlsym on the allocator's own handle, looks past us.
 * Half of a block's life would be unseen, so the allocator's own table is made to lead here.
 */
static void capture_lookups(const char *name, void *own_hook)
{
    if (next_definition(name).image == next.allocator)
        rebind_definition(next.allocator, image_find_function(next.allocator, name), own_hook);
}

void extensions_hook(bool has_own_entry_points)
{
    if (has_own_entry_points && !hook_own_entry_points())
        next.blindness = WIRE_GAP_HOOK_REFUSED;
#define X(name) capture_lookups(#name, (void *)(name));
    NEXT_ALLOCATOR_FUNCTIONS(X)
#undef X
}

void extensions_detour(void)
{
    for (struct extension *each = extensions; each < extensions + EXTENSION_COUNT; each++)
        if (next.allocator != next.c_library &&
            first_definition(each->name).image == next.allocator)
            each->next = (extension_function *)detour_add(next.allocator, each->name,
                                                          (void *)each->hook, true);
}
