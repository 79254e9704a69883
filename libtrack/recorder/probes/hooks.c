/* Hands out hooks and thunks. */
#include "recorder/probes/hooks.h"

#include "recorder/probes/entry.h"

#include <string.h>

struct hook hooks[HOOK_COUNT];
struct helper helpers[WIRE_MAX_HELPERS];

static _Atomic size_t thunks_used, hooks_end = THUNK_COUNT;

static void fill(struct hook *hook, uintptr_t function, const uint16_t *rules, uint8_t rule_count)
{
    memcpy(hook->rules, rules, rule_count * sizeof *rules);
    hook->rule_count = rule_count;
    hook->was_announced = false;
    hook->function = function;
}

struct hook *hook_add(const struct link_map *image, const struct wire_patch *patch)
{
    size_t index = THUNK_COUNT;
    while (index < hooks_end && hooks[index].function != image->l_addr + patch->address)
        index++;
    if (index == hooks_end)
        for (index = THUNK_COUNT; index < HOOK_COUNT && hooks[index].image;)
            index++;
    if (index == HOOK_COUNT)
        return NULL;
    hooks[index].image = image;
    hooks[index].heap_call = patch->heap_call;
    hooks[index].symbol = patch->symbol;
    fill(&hooks[index], image->l_addr + patch->address, patch->rules, patch->rule_count);
    if (index == hooks_end)
        hooks_end++;
    return &hooks[index];
}

void hook_remove(struct hook *hook)
{
    hook->function = 0;
    hook->image = NULL;
}

void hooks_forget(const struct link_map *image)
{
    for (size_t i = THUNK_COUNT; i < hooks_end; i++)
        if (hooks[i].image == image)
            hook_remove(&hooks[i]);
    for (size_t i = 0; i < WIRE_MAX_HELPERS; i++)
        if (helpers[i].image == image) {
            helpers[i].function = NULL;
            helpers[i].image = NULL;
        }
}

static bool is_active(const struct hook *hook)
{
    return hook->rule_count || hook->heap_call.action;
}

void hooks_retire(void)
{
    for (size_t i = 0; i < hooks_end; i++)
        if (is_active(&hooks[i])) {
            hooks[i].rule_count = 0;
            hooks[i].heap_call.action = 0;
        }
    memset(helpers, 0, sizeof helpers);
}

static void *thunk_at(size_t index)
{
    return (void *)((uintptr_t)probe_thunks + index * THUNK_BYTES);
}

void *hook_thunk(uintptr_t function, const uint16_t *rules, uint8_t rule_count)
{
    for (size_t i = 0; i < thunks_used && i < THUNK_COUNT; i++)
        if (hooks[i].function == function && hooks[i].rule_count && hooks[i].rules[0] == rules[0])
            return thunk_at(i);
    size_t index = thunks_used++;
    if (index >= THUNK_COUNT)
        return NULL;
    hooks[index].resume = (const void *)function;
    fill(&hooks[index], function, rules, rule_count);
    return thunk_at(index);
}

bool hook_exists(uintptr_t function)
{
    for (size_t i = THUNK_COUNT; i < hooks_end; i++)
        if (hooks[i].function == function && is_active(&hooks[i]))
            return true;
    return function - (uintptr_t)probe_thunks < THUNK_COUNT * THUNK_BYTES;
}

uintptr_t hook_looked_up(const char *name, uintptr_t function)
{
    uint16_t rules[WIRE_RULES_PER_HOOK];
    uint8_t rule_count = 0;
    for (uint32_t i = 0; i < board->name_count && rule_count < WIRE_RULES_PER_HOOK; i++)
        if (strcmp(board->names[i].text, name) == 0)
            rules[rule_count++] = board->names[i].rule;
    if (!rule_count || hook_exists(function))
        return function;
    void *thunk = hook_thunk(function, rules, rule_count);
    if (!thunk)
        board_report_refusal(WIRE_REFUSAL_TOO_MANY, rules[0], name);
    return thunk ? (uintptr_t)thunk : function;
}
