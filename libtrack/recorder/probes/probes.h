/* Hooks the functions that the run's probes name, and the program's own allocators. */
#ifndef RECORDER_PROBES_H
#define RECORDER_PROBES_H

/* Once the process has joined its run, and before it has a second thread. Does not allocate. */
void probes_start(void);

/* After the last exit handler. */
void probes_finish(void);

#endif
