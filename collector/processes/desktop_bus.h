/*
 * Where there is no session bus, D-Bus clients such as SDL, GTK and Qt start one. It belongs to the
 * display and lives as long, so a run neither waits for it and its services nor scans them.
 */
#ifndef COLLECTOR_DESKTOP_BUS_H
#define COLLECTOR_DESKTOP_BUS_H

#include "state/process.h"

/* `parent` may be NULL. */
bool desktop_bus_includes(const struct identity *identity, const struct identity *parent);

/* Whether there are processes, and all belong to the bus. */
bool desktop_bus_is_all_of(const GPtrArray *processes);

#endif
