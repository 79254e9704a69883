/* The functions that a program defines for LeakSanitizer, and the checks that it asks for. */
#ifndef RECORDER_LEAK_HOOKS_H
#define RECORDER_LEAK_HOOKS_H

#include "wire/scan.h"

/* A plain function calls nothing, and so is safe at any time. */
void leak_hooks_add(enum wire_leak_hook hook, uintptr_t address, bool is_plain);

/* Before the program's constructors. `options` is LSAN_OPTIONS, or NULL. */
void leak_hooks_start(const char *options);

/* Where the sanitizer would look for leaks. */
void leak_hooks_before_check(void);

bool leak_hooks_check(bool is_final, const void *frame);

#endif
