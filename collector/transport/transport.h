/* Drains all the rings of a run, and applies their events in the order in which they happened. */
#ifndef COLLECTOR_TRANSPORT_H
#define COLLECTOR_TRANSPORT_H

#include "processes/processes.h"
#include "transport/arena.h"

struct transport;

struct transport *transport_new(struct arena *arena, struct processes *processes);
void transport_free(struct transport *transport);

/*
 * Applies every event that was published before this call, and sets the run's clock. Gives how
 * full the fullest ring was, from 0 to 1.
 */
double transport_round(struct transport *transport);

/* Frees the rings of a process that ended before the last round. */
void transport_release(struct transport *transport, uint32_t token);

#endif
