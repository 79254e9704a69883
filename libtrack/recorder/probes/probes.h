/* Hooks the functions that the run's probes name, and the program's own allocators. */
#ifndef RECORDER_PROBES_H
#define RECORDER_PROBES_H

#include <stdbool.h>

/* Once the process has joined its run, and before it has a second thread. Does not allocate. */
void probes_start(void);

/*
 * For `track attach`, before probes_start. The first forgets an earlier collector's probes, and
 * takes the board's descriptor or -1. The second gives true once there is a plan for every module.
 */
void probes_open_again(int board_file);
bool probes_ask(void);

/* After the last exit handler. */
void probes_finish(void);

#endif
