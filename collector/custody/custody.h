/* Which function on a stack was left with a block or a reference, by the program's machine code. */
#ifndef COLLECTOR_CUSTODY_H
#define COLLECTOR_CUSTODY_H

#include "passes/passes.h"
#include "state/process.h"

/*
 * For the stacks of lost blocks, and of the takes on probed objects that may be leaks. It is for
 * the main thread, and reads a little more of the process through its thread `tid`.
 */
void custody_store(struct process *process, pid_t tid, const struct reach *reach);

#endif
