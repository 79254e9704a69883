/* The calls that a program makes to LeakSanitizer. A real sanitizer hears them instead. */
#include "recorder/hooks/blocks.h"
#include "recorder/leak_hooks.h"
#include "recorder/send.h"

EXPORTED void __lsan_ignore_object(const void *address);
EXPORTED void __lsan_disable(void);
EXPORTED void __lsan_enable(void);
EXPORTED void __lsan_do_leak_check(void);
EXPORTED int __lsan_do_recoverable_leak_check(void);
EXPORTED void __lsan_register_root_region(const void *start, size_t bytes);
EXPORTED void __lsan_unregister_root_region(const void *start, size_t bytes);

/* Each takes at most two words, and one that takes fewer ignores the rest. */
typedef int sanitizer_call(uintptr_t, uintptr_t);

static sanitizer_call *sanitizer_has(const char *name)
{
    next_resolve();
    return next.blindness == WIRE_GAP_SANITIZER ? (sanitizer_call *)next_definition(name).function
                                                : NULL;
}

static void say(enum wire_kind kind, const char *name, struct wire_call call, const void *frame)
{
    sanitizer_call *sanitizer = sanitizer_has(name);
    if (sanitizer)
        sanitizer(call.argument[0], call.argument[1]);
    else
        send_call(kind, &call, frame);
}

void __lsan_ignore_object(const void *address)
{
    say(WIRE_IGNORE, __func__, (struct wire_call){.argument = {(uintptr_t)address}}, HOOK_FRAME);
    keep_frame();
}

void __lsan_disable(void)
{
    say(WIRE_KEEP_BEGIN, __func__, (struct wire_call){0}, HOOK_FRAME);
    keep_frame();
}

void __lsan_enable(void)
{
    say(WIRE_KEEP_END, __func__, (struct wire_call){0}, HOOK_FRAME);
    keep_frame();
}

void __lsan_register_root_region(const void *start, size_t bytes)
{
    say(WIRE_ROOT_REGION, __func__, (struct wire_call){.argument = {(uintptr_t)start, bytes, true}},
        HOOK_FRAME);
    keep_frame();
}

void __lsan_unregister_root_region(const void *start, size_t bytes)
{
    say(WIRE_ROOT_REGION, __func__, (struct wire_call){.argument = {(uintptr_t)start, bytes}},
        HOOK_FRAME);
    keep_frame();
}

void __lsan_do_leak_check(void)
{
    sanitizer_call *sanitizer = sanitizer_has(__func__);
    if (sanitizer)
        sanitizer(0, 0);
    else
        leak_hooks_check(true, HOOK_FRAME);
    keep_frame();
}

int __lsan_do_recoverable_leak_check(void)
{
    sanitizer_call *sanitizer = sanitizer_has(__func__);
    int has_lost = sanitizer ? sanitizer(0, 0) : leak_hooks_check(false, HOOK_FRAME);
    keep_frame();
    return has_lost;
}
