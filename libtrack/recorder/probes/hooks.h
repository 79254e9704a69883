/* The table of hooked functions. A hook's number is what its stub hands to probe_entry. */
#ifndef RECORDER_PROBES_HOOKS_H
#define RECORDER_PROBES_HOOKS_H

#include "recorder/probes/board.h"

/* The first hooks have a ready-made stub, a thunk, which stands in for the function's address. */
#define THUNK_COUNT 1024
#define THUNK_BYTES 16

enum { HOOK_COUNT = 8192 };

struct hook {
    const void *resume; /* carries the call on */
    uint16_t rules[WIRE_RULES_PER_HOOK];
    uint8_t rule_count;
    bool was_announced;
    struct wire_heap_call heap_call;
    const char *symbol;
    _Atomic uintptr_t function;
    const struct link_map *image; /* NULL for a thunk */
};

extern struct hook hooks[HOOK_COUNT];

/* The functions that expressions call, where they are loaded. */
extern struct helper {
    uint64_t (*_Atomic function)(uint64_t);
    const struct link_map *image;
    bool is_plain;
} helpers[WIRE_MAX_HELPERS];

/* For a function about to be patched, under the loader's lock. NULL if the table is full. */
struct hook *hook_add(const struct link_map *image, const struct wire_patch *patch);
void hook_remove(struct hook *hook);
void hooks_forget(const struct link_map *image);

bool hook_exists(uintptr_t function);

/* Leaves every hook without rules. Each keeps its function, in which a call may be under way. */
void hooks_retire(void);

/* What to call instead of `function` so that the rules apply. NULL if none is left. */
void *hook_thunk(uintptr_t function, const uint16_t *rules, uint8_t rule_count);

/* What a lookup function should give for `name` instead of `function`. */
uintptr_t hook_looked_up(const char *name, uintptr_t function);

#endif
