/*
 * Judges the parent of a daemon by what the daemon does. An heir is a forked child that carries on
 * with its parent's objects once the parent has left.
 */
#ifndef COLLECTOR_HEIRS_H
#define COLLECTOR_HEIRS_H

#include "state/process.h"

struct heirs *heirs_new(void);

/* Finishes the parents that are still waiting. */
void heirs_free(struct heirs *heirs);

/* `fork` is its number in the parent, or 0 if it went past the fork handlers. */
void heirs_fork_begins(struct process *parent, uint64_t fork);
void heirs_child_came(struct process *child, struct process *parent, uint64_t fork);

void heirs_note_new_session(struct process *process);
void heirs_note_command(struct process *process);

/* As process_finish, but a process with objects first waits for its forked children to end. */
void heirs_finish(struct heirs *heirs, struct process *process);

#endif
