/* Writes a stub for each function near its module, and a jump to the stub over its entry. */
#include "recorder/probes/patcher.h"

#include "recorder/attach/attachment.h"
#include "recorder/probes/entry.h"
#include "recorder/probes/hooks.h"
#include "recorder/probes/updates.h"
#include "recorder/send.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096,
    SEARCH_STEP = 1 << 16,
    REACH = 1 << 30, /* half of a jump's, which leaves room for the module's own size */
    OPCODE_PUSH = 0x68,
    OPCODE_JUMP = 0xe9,
    OPCODE_INDIRECT = 0xff,
    THROUGH_NEXT_WORD = 0x25,
};

bool patcher_is_near(uintptr_t start, uintptr_t code)
{
    return (start > code ? start - code : code - start) < REACH;
}

static void *map_within_reach(uintptr_t hint, uintptr_t code, size_t bytes, int protection)
{
    long start = syscall(SYS_mmap, hint, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (start == -1)
        return NULL;
    if (patcher_is_near((uintptr_t)start, code))
        return (void *)start;
    system_unmap((void *)start, bytes);
    return NULL;
}

/* Looks below the code first: above an executable, the heap needs room to grow. */
void *patcher_map_near(uintptr_t code, size_t bytes, int protection)
{
    uintptr_t base = code / SEARCH_STEP * SEARCH_STEP;
    void *start = map_within_reach(0, code, bytes, protection);
    for (uintptr_t gap = SEARCH_STEP; !start && gap < base && gap < REACH;
         gap += (gap / SEARCH_STEP / 8 + 1) * SEARCH_STEP)
        start = map_within_reach(base - gap, code, bytes, protection);
    for (uintptr_t gap = REACH - SEARCH_STEP; !start && gap >= SEARCH_STEP; gap -= gap / 8)
        start = map_within_reach((base + gap) / PAGE_BYTES * PAGE_BYTES, code, bytes, protection);
    return start;
}

static bool write_stub(struct stub *stub, const struct wire_patch *patch, uintptr_t address,
                       struct hook *hook)
{
    *stub = (struct stub){OPCODE_PUSH,
                          (uint32_t)(hook ? hook - hooks : patch - board->patches),
                          {OPCODE_INDIRECT, THROUGH_NEXT_WORD},
                          hook ? probe_entry : update_entry,
                          {0},
                          address};
    if (!wire_patch_place(patch, address, (uintptr_t)stub->moved, stub->moved))
        return false;
    if (hook)
        hook->resume = stub->moved;
    if (patch->update.is_continued) {
        uint32_t onward = STUB_BYTES - patch->moved_bytes - WIRE_JUMP_BYTES;
        stub->moved[patch->moved_bytes] = OPCODE_JUMP;
        memcpy(stub->moved + patch->moved_bytes + 1, &onward, sizeof onward);
        return stub[1].push;
    }
    return true;
}

/* The page stays executable throughout: it may hold the very function that makes system calls. */
static bool write_jump(uintptr_t function, const void *stub)
{
    if (detours_note_jump(function, stub))
        return true;
    uintptr_t page = function / PAGE_BYTES * PAGE_BYTES;
    size_t bytes = function + WIRE_JUMP_BYTES - page;
    if (syscall(SYS_mprotect, page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    uint64_t jump = OPCODE_JUMP | ((uintptr_t)stub - function - WIRE_JUMP_BYTES) << 8;
    for (size_t i = 0; i < WIRE_JUMP_BYTES; i++)
        ((volatile uint8_t *)function)[i] = (uint8_t)(jump >> 8 * i);
    syscall(SYS_mprotect, page, bytes, PROT_READ | PROT_EXEC);
    return true;
}

static void refuse(const struct wire_patch *patch, struct hook *hook, enum wire_refusal refusal)
{
    for (size_t i = 0; i < patch->rule_count; i++)
        board_report_refusal(refusal, patch->rules[i], patch->symbol);
    if (patch->heap_call.action)
        send_text(WIRE_GAP, WIRE_GAP_HOOK_REFUSED, patch->symbol);
    if (hook)
        hook_remove(hook);
}

static void prepare(const struct link_map *image, const struct wire_patch *patch, struct stub *stub)
{
    uintptr_t address = image->l_addr + patch->address;
    struct hook *hook = patch->method == WIRE_METHOD_PATCH ? hook_add(image, patch) : NULL;
    if (!hook && patch->method == WIRE_METHOD_PATCH)
        refuse(patch, hook, WIRE_REFUSAL_TOO_MANY);
    else if (!patch->update.is_continuation &&
             memcmp((const void *)address, patch->original, WIRE_JUMP_BYTES) != 0)
        refuse(patch, hook, WIRE_REFUSAL_CHANGED);
    else if (!stub || !write_stub(stub, patch, address, hook))
        refuse(patch, hook, WIRE_REFUSAL_NO_ROOM);
    else
        return;
    if (stub)
        stub->push = 0;
}

struct address_range patcher_apply(const struct link_map *image, const struct wire_plan *plan)
{
    const struct wire_patch *patches = &board->patches[plan->first_patch];
    size_t bytes = plan->patch_count * sizeof(struct stub);
    struct stub *stubs =
        patcher_map_near(image->l_addr + patches->address, bytes, PROT_READ | PROT_WRITE);
    /* Backwards, so that a stub knows whether its continuation could be made. */
    for (size_t i = plan->patch_count; i-- > 0;)
        if (patch_is_jump(&patches[i]))
            prepare(image, &patches[i], stubs ? &stubs[i] : NULL);
    if (!stubs)
        return (struct address_range){0, 0};
    bool can_run = syscall(SYS_mprotect, stubs, bytes, PROT_READ | PROT_EXEC) == 0;
    for (size_t i = 0; i < plan->patch_count; i++) {
        const struct stub *stub = &stubs[i];
        struct hook *hook = patches[i].method == WIRE_METHOD_PATCH ? &hooks[stub->number] : NULL;
        if (stub->push && !patches[i].update.is_continuation &&
            !(can_run && write_jump(stub->address, hook ? &stub->push : stub->moved)))
            refuse(&patches[i], hook, WIRE_REFUSAL_PROTECTED);
    }
    return (struct address_range){(uintptr_t)stubs, bytes};
}
