/* Writes the board that the programs read; see wire/probe.h. */
#ifndef COLLECTOR_PROBES_BOARD_H
#define COLLECTOR_PROBES_BOARD_H

#include "probes/model.h"

bool board_open(struct probes *probes, GError **error);
void board_close(struct probes *probes);

/* Takes WIRE_PROBE_ASK, for which a program is waiting. */
void board_answer(struct probes *probes, const struct event *event);

#endif
