/* Writes the board that the programs read; see wire/probe.h. */
#ifndef COLLECTOR_PROBES_BOARD_H
#define COLLECTOR_PROBES_BOARD_H

#include "probes/model.h"

bool board_open(struct probes *probes, GError **error);
void board_close(struct probes *probes);

#endif
