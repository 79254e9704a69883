/*
 * A blocked write that has sent part of its bytes returns early when its thread is stopped, and few
 * programs expect that. So the thread is made to send the rest before it returns.
 */
#ifndef COLLECTOR_CAPTURE_TRANSFERS_H
#define COLLECTOR_CAPTURE_TRANSFERS_H

#include "capture/threads.h"

/* Its code takes so much of the unused end of a page of code, right after what is used. */
enum { TRANSFER_CODE_ROOM = 32 };

/* For the thread that traces it. Its frame stays the one in which the program made the call. */
void transfer_carry_on(struct thread *thread, pid_t pid);

#endif
