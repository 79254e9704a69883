/* Makes a gap of a replaced operator new that uses an arena and cannot be hooked. */
#ifndef COLLECTOR_OWN_OPERATORS_H
#define COLLECTOR_OWN_OPERATORS_H

#include "state/process.h"

struct own_operators *own_operators_new(struct run *run);

/* Adds the gaps. Any process of the run may have shown that an operator is harmless. */
void own_operators_free(struct own_operators *operators);

/* Takes MODULE, after the process's modules have. */
void own_operators_see_module(struct process *process, const struct event *event);

/* Learns from the stacks of a process that has ended. */
void own_operators_see_stacks(const struct process *process);

#endif
