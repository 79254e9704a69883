/* The collector's process, as seen by the one that starts it. */
#ifndef COLLECTOR_DAEMON_H
#define COLLECTOR_DAEMON_H

#include <collector.h>
#include <wire/program.h>

struct daemon {
    pid_t pid;
    int channel;
    char *recorder, *address; /* for LD_PRELOAD and TRACK_COLLECTOR */
};

/* Returns once it is ready. It then waits for daemon_announce, or for the channel to close. */
bool daemon_start(struct daemon *daemon, const struct collector_options *options,
                  const char *command, GError **error);

/* Names the program's process, and returns once the new record has replaced an older one. */
bool daemon_announce(const struct daemon *daemon, pid_t pid, enum wire_program program,
                     const char *path, GError **error);

void daemon_release(struct daemon *daemon, bool waits_for_exit);

#endif
