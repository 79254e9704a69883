/* The collector's end of `track mark`. It takes one request at a time, and never waits for one. */
#ifndef COLLECTOR_MARKS_H
#define COLLECTOR_MARKS_H

#include "processes/processes.h"

/* `path` is the published record. If it cannot listen, the run goes on and has a note. */
struct marks *marks_open(struct processes *processes, const char *path);
void marks_close(struct marks *marks);

/* Call these before and after a round, so that a mark follows all that came before its request. */
void marks_listen(struct marks *marks);
void marks_set(struct marks *marks);

#endif
