/* LeakSanitizer's calls for what a program leaks on purpose. A real sanitizer hears them too. */
#include "recorder/hooks/blocks.h"
#include "recorder/send.h"

EXPORTED void __lsan_ignore_object(const void *address);
EXPORTED void __lsan_disable(void);
EXPORTED void __lsan_enable(void);

static void say(enum wire_kind kind, const char *name, const void *address, const void *frame)
{
    next_resolve();
    void *sanitizer = next.blindness == WIRE_GAP_SANITIZER ? next_definition(name).function : NULL;
    if (sanitizer)
        ((void (*)(const void *))sanitizer)(address);
    else
        send_call(kind, &(struct wire_call){.argument = {(uintptr_t)address}}, frame);
}

void __lsan_ignore_object(const void *address)
{
    say(WIRE_IGNORE, __func__, address, HOOK_FRAME);
    keep_frame();
}

void __lsan_disable(void)
{
    say(WIRE_KEEP_BEGIN, __func__, NULL, HOOK_FRAME);
    keep_frame();
}

void __lsan_enable(void)
{
    say(WIRE_KEEP_END, __func__, NULL, HOOK_FRAME);
    keep_frame();
}
