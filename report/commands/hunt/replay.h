/* Gives each run of a command the same standard input. */
#ifndef REPORT_HUNT_REPLAY_H
#define REPORT_HUNT_REPLAY_H

#include "input/error.h"

#include <sys/types.h>

struct replay {
    int original, kept; /* -1 unless a relay is needed */
    off_t start;        /* in a file, which needs none */
    pid_t relay;
};

bool replay_open(struct replay *replay, GError **error);
void replay_close(struct replay *replay);

/* Around each run. */
bool replay_begin(struct replay *replay, GError **error);
void replay_end(struct replay *replay);

#endif
