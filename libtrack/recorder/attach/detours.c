/*
 * Chooses the functions to hook in a process that is already running. Their code is changed, and
 * not the tables of the loader: by now, the program may have copied their addresses anywhere.
 */
#include "recorder/attach/attachment.h"

#include "recorder/hooks/extensions.h"
#include "recorder/hooks/next.h"
#include "recorder/hooks/operators.h"
#include "recorder/probes/patcher.h"
#include "recorder/scan.h"
#include "recorder/session.h"

#include <string.h>

enum { MOST_STUB_AREAS = 8, OPCODE_JUMP = 0xe9 };

// clang-format off
#define OTHER_DETOURS(X) \
    X(malloc_usable_size) X(mmap) X(munmap) X(mremap) X(sbrk) X(pthread_create) X(pthread_detach) \
    X(pthread_join) X(pthread_tryjoin_np) X(pthread_timedjoin_np) X(pthread_clockjoin_np)
// clang-format on

/* Never unmapped, and used again by each attachment. */
static char *stub_areas[MOST_STUB_AREAS];
static bool lacks_room;

static __typeof__(exit) *real_exit;
static _Atomic bool is_exiting;

static char *stub_area_near(uintptr_t code)
{
    for (char **area = stub_areas; area < stub_areas + MOST_STUB_AREAS; area++) {
        *area = *area
                    ?: patcher_map_near(code, (size_t)WIRE_MAX_DETOURS * WIRE_DETOUR_STUB_BYTES,
                                        PROT_READ | PROT_EXEC);
        if (!*area || patcher_is_near((uintptr_t)*area, code))
            return *area;
    }
    return NULL;
}

static void set_jump(struct wire_jump *jump, uintptr_t address, const void *target)
{
    uint64_t code = OPCODE_JUMP | ((uintptr_t)target - address - WIRE_JUMP_BYTES) << 8;
    jump->address = address;
    memcpy(jump->original, (const void *)address, WIRE_JUMP_BYTES);
    memcpy(jump->code, &code, WIRE_JUMP_BYTES);
}

void *detour_add(const struct link_map *image, const char *name, void *hook, bool is_vital)
{
    struct wire_attachment *list = &track_attachment;
    const image_symbol *symbol = image ? image_find_function(image, name) : NULL;
    if (!symbol)
        return NULL;
    uintptr_t function = (uintptr_t)first_definition(name).function;
    size_t index = 0;
    while (index < list->detour_count && list->detours[index].function != function)
        index++;
    if (index == list->detour_count) {
        char *area = index < WIRE_MAX_DETOURS ? stub_area_near(function) : NULL;
        if (!area) {
            lacks_room = true;
            return (void *)function;
        }
        char *stub = area + index * WIRE_DETOUR_STUB_BYTES;
        bool has_size = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
        struct wire_detour *detour = &list->detours[index];
        *detour = (struct wire_detour){function, has_size ? symbol->st_size : 0, (uintptr_t)hook,
                                       (uintptr_t)stub, .is_vital = is_vital};
        memcpy(detour->name, name, strnlen(name, sizeof detour->name - 1));
        set_jump(&list->jumps[index], function, stub);
        list->jump_count = ++list->detour_count;
    }
    return (void *)(list->detours[index].stub + WIRE_DETOUR_RESUME);
}

bool detours_note_jump(uintptr_t address, const void *target)
{
    struct wire_attachment *list = &track_attachment;
    if (!session.is_attached)
        return false;
    /* A plugin that is loaded again and again mostly comes to the same place. */
    size_t index = list->detour_count;
    while (index < list->jump_count && list->jumps[index].address != address)
        index++;
    if (index < WIRE_MAX_JUMPS) {
        set_jump(&list->jumps[index], address, target);
        list->jump_count += index == list->jump_count;
    }
    return is_visiting;
}

/* An exit handler that was registered now would run before the program's own. */
static void hook_exit(int status)
{
    is_exiting = true;
    scan_before_teardown();
    real_exit(status);
}

static void hook_last_call(int status)
{
    if (!is_exiting || session_has_detached())
        _exit(status);
    session_at_exit(status, NULL);
    next._exit(status);
}

static void *detour_first(const char *name, void *hook, bool is_vital)
{
    return detour_add(first_definition(name).image, name, hook, is_vital);
}

bool detours_plan(void)
{
    track_attachment.detour_count = track_attachment.jump_count = 0;
    lacks_room = false;
#define X(name) next.name = detour_first(#name, (void *)(name), true);
    NEXT_ALLOCATOR_FUNCTIONS(X)
    OTHER_DETOURS(X)
#undef X
#define X(name) next.direct.name = next.name;
    NEXT_ALLOCATOR_FUNCTIONS(X)
#undef X
    real_exit = detour_first("exit", (void *)hook_exit, false);
    next._exit = detour_first("_exit", (void *)hook_last_call, false);
    operators_detour();
    extensions_detour();
    return !lacks_room;
}
