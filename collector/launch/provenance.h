/* How a process was started, by which a rerun of it is recognized. */
#ifndef COLLECTOR_PROVENANCE_H
#define COLLECTOR_PROVENANCE_H

#include "store/series.h"

#include <sys/types.h>

/* Of a running process that shares our working folder. */
struct provenance *provenance_of(pid_t pid, const char *command);
void provenance_free(struct provenance *provenance);

#endif
