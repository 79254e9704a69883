/*
 * The hooks are bound in as each graphics library is initialized. They are not exported, so a
 * program that looks for one of these functions gets the same yes or no as without us.
 */
#include "recorder/hooks/swaps.h"

#include "recorder/hooks/next.h"
#include "recorder/hooks/rebind.h"
#include "recorder/probes/board.h"
#include "recorder/scan.h"
#include "recorder/send.h"

#include <errno.h>
#include <string.h>

enum { SLOTS = 64, CALLS_TO_TAKE_OVER = 3, SWAPS_BEFORE_OWN_FRAME = 3 };

/* Drivers and Vulkan layers export these names too, but only to the libraries in front of them. */
static const char *const libraries[] = {"libGL.so", "libGLX.so", "libEGL.so", "libvulkan.so",
                                        "libSDL"};

static const struct entry_point {
    const char *name;
    unsigned name_argument; /* from 1, in a function that looks up others; 0 in a swap */
} entry_points[] = {
    {"eglSwapBuffers", 0},
    {"eglSwapBuffersWithDamageEXT", 0},
    {"eglSwapBuffersWithDamageKHR", 0},
    {"glXSwapBuffers", 0},
    {"vkQueuePresentKHR", 0},
    {"SDL_Flip", 0},
    {"SDL_GL_SwapWindow", 0},
    {"SDL_RenderPresent", 0},
    {"SDL_UpdateWindowSurface", 0},
    {"SDL_UpdateWindowSurfaceRects", 0},
    {"eglGetProcAddress", 1},
    {"glXGetProcAddress", 1},
    {"glXGetProcAddressARB", 1},
    {"vkGetDeviceProcAddr", 2},
    {"vkGetInstanceProcAddr", 2},
};

/* They all take at most four words, and one that takes fewer ignores the rest. */
typedef void *hooked_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* One for each hooked function: several libraries define one name. */
static struct slot {
    hooked_function *_Atomic function;
    const struct entry_point *_Atomic entry_point;
    _Atomic uint64_t seen_in_frame, calls_in_frame;
} slots[SLOTS];

static const struct slot *_Atomic leader;
static _Atomic uint64_t frames, frames_to_skip;
static _Atomic bool is_stopped;

void swaps_expect_own_frames(void)
{
    frames_to_skip = SWAPS_BEFORE_OWN_FRAME;
}

void swaps_stop(void)
{
    if (!is_stopped)
        is_stopped = true;
}

/* One swap passes through several functions, so one counts until the program stops calling it. */
static bool leads(struct slot *slot)
{
    uint64_t now = frames;
    if (atomic_exchange(&slot->seen_in_frame, now) != now)
        slot->calls_in_frame = 0;
    if (!leader || ++slot->calls_in_frame >= CALLS_TO_TAKE_OVER)
        leader = slot;
    return leader == slot;
}

static __attribute__((noinline)) void note_swap(struct slot *slot)
{
    if (is_stopped || !leads(slot) || ++frames <= frames_to_skip)
        return;
    int saved_errno = errno;
    send_words(WIRE_SWAP, 0, 0, 0);
    scan_at_frame(__builtin_frame_address(0), NULL, 0);
    errno = saved_errno;
}

static const struct entry_point *entry_point_named(const char *name)
{
    for (size_t i = 0; name && i < LENGTH_OF(entry_points); i++)
        if (entry_points[i].name[0] == name[0] && strcmp(entry_points[i].name, name) == 0)
            return &entry_points[i];
    return NULL;
}

static void *hook_for(const struct entry_point *entry_point, void *function);

/* It leaves by a jump where it can, so that stacks have no frame of ours. */
static __attribute__((noinline)) void *call(uintptr_t first, uintptr_t second, uintptr_t third,
                                            uintptr_t fourth, struct slot *slot)
{
    unsigned name_argument = slot->entry_point->name_argument;
    const struct entry_point *wanted = NULL;
    if (name_argument)
        wanted = entry_point_named((const char *)(name_argument == 1 ? first : second));
    else
        note_swap(slot);
    if (wanted)
        return hook_for(wanted, slot->function(first, second, third, fourth));
    return slot->function(first, second, third, fourth);
}

#define EIGHT(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3) X(n, 4) X(n, 5) X(n, 6) X(n, 7)
#define EACH_SLOT(X) \
    EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)

#define X(row, column)                                                                  \
    static void *hook_##row##column(uintptr_t first, uintptr_t second, uintptr_t third, \
                                    uintptr_t fourth)                                   \
    {                                                                                   \
        return call(first, second, third, fourth, &slots[8 * (row) + (column)]);        \
    }
EACH_SLOT(X)
#undef X

static hooked_function *const hooks[SLOTS] = {
#define X(row, column) hook_##row##column,
    EACH_SLOT(X)
#undef X
};

static void *existing_hook(const struct entry_point *entry_point, const void *function)
{
    for (size_t i = 0; i < SLOTS && slots[i].function; i++)
        if (slots[i].entry_point == entry_point && (void *)slots[i].function == function)
            return (void *)hooks[i];
    return NULL;
}

/* Gives the function itself if it is ours already, or there is no room. */
static void *hook_for(const struct entry_point *entry_point, void *function)
{
    if (!function || range_contains(next.own_code, (uintptr_t)function))
        return function;
    void *hook = existing_hook(entry_point, function);
    for (size_t i = 0; !hook && i < SLOTS; i++) {
        hooked_function *none = NULL;
        if (atomic_compare_exchange_strong(&slots[i].function, &none, function)) {
            slots[i].entry_point = entry_point;
            hook = (void *)hooks[i];
        }
    }
    return hook ?: function;
}

static bool is_graphics_library(const struct link_map *image)
{
    const char *slash = strrchr(image->l_name, '/'), *name = slash ? slash + 1 : image->l_name;
    for (size_t i = 0; i < LENGTH_OF(libraries); i++)
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}

static bool has_frame_probe(void)
{
    for (size_t i = 0; board && i < LENGTH_OF(board->rules); i++)
        if (board->rules[i].kind == WIRE_RULE_FRAME)
            return true;
    return false;
}

static void hook_definitions(const struct link_map *image)
{
    for (size_t i = 0; i < LENGTH_OF(entry_points); i++) {
        image_symbol *symbol = image_find_function(image, entry_points[i].name);
        if (symbol)
            rebind_definition(
                image, symbol,
                hook_for(&entry_points[i], (void *)(image->l_addr + symbol->st_value)));
    }
}

/* A reference that another library's function of the same name has caught is left to that one. */
static void *replacement_for(const char *name, const void *bound)
{
    const struct entry_point *entry_point = entry_point_named(name);
    return entry_point ? existing_hook(entry_point, bound) : NULL;
}

/*
 * The C library's start files make each module call this, if it exists, ahead of its constructors.
 * The modules that it needs have called it already, and no thread has run its code yet.
 */
EXPORTED void module_is_starting(void) __asm__("__gmon_start__");

EXPORTED void module_is_starting(void)
{
    const struct link_map *image = image_at(__builtin_return_address(0));
    if (!image || is_stopped)
        return;
    int saved_errno = errno;
    if (is_graphics_library(image) && session_ready() && !has_frame_probe())
        hook_definitions(image);
    if (slots[0].function)
        rebind_references(image, replacement_for);
    errno = saved_errno;
}
