/* The collector's process, as seen by the one that starts it. */
#ifndef COLLECTOR_DAEMON_H
#define COLLECTOR_DAEMON_H

#include <collector.h>

struct daemon {
    pid_t pid;
    int channel;
    char *recorder, *address; /* for LD_PRELOAD and TRACK_COLLECTOR */
};

/* Returns once it is ready. It then waits for MESSAGE_STARTED, or for the channel to close. */
bool daemon_start(struct daemon *daemon, const struct collector_options *options,
                  const char *command, GError **error);

void daemon_release(struct daemon *daemon, bool waits_for_exit);

#endif
