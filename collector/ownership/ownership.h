/*
 * Decides which object holds what, where the program did not say. Annotated and probed objects are
 * nodes of one heap graph, and go through the same steps:
 *
 *   parts.c      gives each block to the object that leads to it, as a vector does to its buffer
 *   libraries.c  sets aside the probed objects that a library keeps for itself
 *   pointers.c   follows each pointer from an object or a part of it to another object
 *   counts.c     weighs the pointers to each probed object against its count
 *   verdicts.c   tells the objects so, with the events that an annotation would have sent
 *
 * addresses.c finds the object that a holding variable lies in. It also works without a graph.
 */
#ifndef COLLECTOR_OWNERSHIP_H
#define COLLECTOR_OWNERSHIP_H

#include "passes/passes.h"
#include "state/process.h"

/* At a process's end. `reach` is NULL if it was not scanned. Only the first call counts. */
void ownership_settle(struct process *process, const struct reach *reach);

/* Before each snapshot: locates the holders that are new or, at the process's end, all of them. */
void ownership_locate_holders(struct objects *objects, bool is_end);

#endif
