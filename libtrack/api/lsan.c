/* Lets a program that calls LeakSanitizer link without it. They are weak, so a sanitizer wins. */
#include "api/events.h"

#define FALLBACK __attribute__((weak, visibility("default")))

FALLBACK void __lsan_ignore_object(const void *address);
FALLBACK void __lsan_disable(void);
FALLBACK void __lsan_enable(void);
FALLBACK void __lsan_do_leak_check(void);
FALLBACK int __lsan_do_recoverable_leak_check(void);
FALLBACK void __lsan_register_root_region(const void *start, size_t bytes);
FALLBACK void __lsan_unregister_root_region(const void *start, size_t bytes);

void __lsan_ignore_object(const void *address)
{
    SEND(CALLER, IGNORE, .argument = {NAME(address)});
}

void __lsan_disable(void)
{
    SEND(CALLER, KEEP_BEGIN, .argument = {0});
}

void __lsan_enable(void)
{
    SEND(CALLER, KEEP_END, .argument = {0});
}

static bool check_leaks(bool is_final, const void *frame)
{
    const struct wire_recorder *recorder = may_record() ? the_recorder() : NULL;
    return recorder && recorder->size > offsetof(struct wire_recorder, check_leaks) &&
           recorder->check_leaks(is_final, frame);
}

void __lsan_do_leak_check(void)
{
    check_leaks(true, CALLER);
    STAY_ON_THE_STACK();
}

int __lsan_do_recoverable_leak_check(void)
{
    bool has_lost = check_leaks(false, CALLER);
    STAY_ON_THE_STACK();
    return has_lost;
}

void __lsan_register_root_region(const void *start, size_t bytes)
{
    SEND(CALLER, ROOT_REGION, .argument = {NAME(start), bytes, true});
}

void __lsan_unregister_root_region(const void *start, size_t bytes)
{
    SEND(CALLER, ROOT_REGION, .argument = {NAME(start), bytes, false});
}
