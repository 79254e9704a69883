/* This process's view of what the collector publishes about probes. */
#ifndef RECORDER_PROBES_BOARD_H
#define RECORDER_PROBES_BOARD_H

#include "recorder/image.h"
#include "wire/probe.h"

/* NULL if the process has nothing hooked. */
extern const struct wire_board *board;

/* Takes `file`, the board's descriptor, or -1. */
bool board_attach(int file);
void board_detach(void);

/* Has the collector plan a module's hooks, unless it did before. Gives 0 if there is no file. */
uint64_t board_ask(const struct link_map *image, bool wants_allocators);

/* Whether board_await would return at once. */
bool board_has_answered(uint64_t key);

/* Waits for the answer. NULL if none will come. */
const struct wire_plan *board_await(uint64_t key);

void board_report_refusal(enum wire_refusal refusal, uint16_t rule, const char *function);

#endif
