/*
 * A copy of the process that does nothing, for the collector to read while the process goes on.
 * It is a child that sends no SIGCHLD and that wait() passes over, and it has no files of its own.
 */
#ifndef RECORDER_COPY_H
#define RECORDER_COPY_H

#include "wire/scan.h"

/* With all signals blocked. Sets caller->copy, and answers the ticket with WIRE_ANSWER_COPIED. */
void copy_make(struct wire_caller *caller, uint32_t ticket);

/* Reaps the last one. Call it only once the collector has turned to a later request. */
void copy_reap(void);

#endif
