/* The threads that have ended and were neither joined nor detached, so that their stacks stay. */
#ifndef COLLECTOR_CAPTURE_UNJOINED_H
#define COLLECTOR_CAPTURE_UNJOINED_H

#include "capture/capture.h"

struct unjoined {
    uint64_t site; /* its id */
    uint64_t count, bytes;
};

/* Gives a map of struct unjoined. The process must be stopped. */
struct map capture_unjoined(struct capture *capture, const struct process *process);

#endif
