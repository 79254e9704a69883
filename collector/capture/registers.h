/* The registers of a traced thread. */
#ifndef COLLECTOR_CAPTURE_REGISTERS_H
#define COLLECTOR_CAPTURE_REGISTERS_H

#include "capture/threads.h"

#include <sys/user.h>

/*
 * Sets the thread's registers and stack; false if it has not stopped yet. Where possible, it also
 * arranges that a system call which the stop interrupted is made again.
 */
bool registers_read(struct thread *thread);

struct wire_frame registers_frame(const struct user_regs_struct *general); /* on x86-64 */

#endif
