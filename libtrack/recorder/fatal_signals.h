/*
 * Has the process scanned before a signal kills it. A handler of ours stands in for each default
 * action that is fatal, and the program is shown only the actions that it asked for.
 */
#ifndef RECORDER_FATAL_SIGNALS_H
#define RECORDER_FATAL_SIGNALS_H

#include "recorder/system.h"

#include <signal.h>

/* Once, on the main thread, in a process that is to be scanned. */
void fatal_signals_start(void);

/* After the program has set a signal's action. Keeps errno. */
void fatal_signals_changed(int number);

/* These replace what is ours by what the program would have seen. */
void fatal_signals_hide_action(int number, struct sigaction *action);
void fatal_signals_hide_stack(stack_t *stack);

/* Does not return if another thread is dying of a signal, which alone would have been over by now.
 */
void fatal_signals_let_finish(void);

/* In mid-realloc a block's contents are nowhere, so a signal from outside waits for its end. */
extern THREAD_LOCAL struct reallocation {
    volatile bool is_open;
    volatile uint8_t deferred_signal;
} reallocation;

void fatal_signals_take_deferred(void);

ALWAYS_INLINE void fatal_signals_enter_realloc(void)
{
    reallocation.is_open = true;
}

ALWAYS_INLINE void fatal_signals_leave_realloc(void)
{
    reallocation.is_open = false;
    if (UNLIKELY(reallocation.deferred_signal))
        fatal_signals_take_deferred();
}

#endif
