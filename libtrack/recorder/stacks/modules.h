/* Tells the collector about the modules that stacks pass through, and caches their rules. */
#ifndef RECORDER_MODULES_H
#define RECORDER_MODULES_H

#include "recorder/stacks/rule.h"

struct lane;

/* The rule for the instruction at `pc`. Its module has been announced when this returns. */
struct rule modules_rule(struct lane *lane, uintptr_t pc);

/* Announces the program and its own libraries, since no stack may ever pass through one. */
void modules_announce_own(void);

/* The loader frees a module's link_map when it unloads it, by whichever route and under its lock.
 */
void modules_loader_freed(const void *block);

/* In a forked child, which is a new process to the collector. */
void modules_forget(void);

#endif
