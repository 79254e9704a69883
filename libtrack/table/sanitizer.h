/* Tells a program's ThreadSanitizer, which cannot see our atomic operations, what they order. */
#ifndef TABLE_SANITIZER_H
#define TABLE_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

void __tsan_acquire(void *address) __attribute__((weak, visibility("default")));
void __tsan_release(void *address) __attribute__((weak, visibility("default")));

static inline bool has_sanitizer(void)
{
    return __builtin_expect(__tsan_release != NULL, 0);
}

static inline void sanitizer_release(void *address)
{
    if (has_sanitizer())
        __tsan_release(address);
}

static inline void sanitizer_acquire(void *address)
{
    if (has_sanitizer())
        __tsan_acquire(address);
}

#endif
