/* Redirects the entries of a module's functions, which must not be running, to their hooks. */
#ifndef RECORDER_PROBES_PATCHER_H
#define RECORDER_PROBES_PATCHER_H

#include "recorder/probes/board.h"

/* Applies the plan's WIRE_METHOD_PATCH entries. Gives the stubs, to unmap with the module. */
struct address_range patcher_apply(const struct link_map *image, const struct wire_plan *plan);

/* Memory that a jump from `code` can reach, or NULL. */
void *patcher_map_near(uintptr_t code, size_t bytes, int protection);
bool patcher_is_near(uintptr_t start, uintptr_t code);

enum { STUB_BYTES = 128 };

/* A function jumps to the start, and an update to `moved`. */
struct __attribute__((packed, aligned(STUB_BYTES))) stub {
    uint8_t push;
    uint32_t number; /* of the hook, or of an update's patch */
    uint8_t jump[6];
    void (*entry)(void);
    uint8_t moved[WIRE_MOVED_BYTES];
    uintptr_t address;
};

static inline bool patch_is_jump(const struct wire_patch *patch)
{
    return patch->method == WIRE_METHOD_PATCH || patch->method == WIRE_METHOD_UPDATE;
}

#endif
