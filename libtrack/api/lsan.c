/* Lets a program that calls LeakSanitizer link without it. They are weak, so a sanitizer wins. */
#include "api/events.h"

#define FALLBACK __attribute__((weak, visibility("default")))

FALLBACK void __lsan_ignore_object(const void *address);
FALLBACK void __lsan_disable(void);
FALLBACK void __lsan_enable(void);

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
