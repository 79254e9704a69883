/* The way from a hook to the ring. */
#ifndef RECORDER_PROBES_CALLS_H
#define RECORDER_PROBES_CALLS_H

#include "wire/recorder.h"

/* Sends WIRE_PROBE with the stack above a frame record, and keeps the vector registers. */
void probe_send(const struct wire_call *call, const void *frame);

#endif
