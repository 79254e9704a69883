/* How much of the stack a wrapped function may take its arguments from. */
#ifndef RECORDER_PROBES_STACK_WORDS_H
#define RECORDER_PROBES_STACK_WORDS_H

#include "recorder/probes/entry.h"

/* Keeps to the general registers. */
long stack_words_of(const struct call *call);

/* When a module is unloaded. */
void stack_words_forget(void);

#endif
