/* TRACK_OUTPUT: a linked program starts its own recording. */
#ifndef API_START_H
#define API_START_H

#include "wire/recorder.h"

#include <limits.h>

/*
 * If TRACK_OUTPUT asks for it, starts a collector and executes the program again with the recorder
 * preloaded. Where that cannot be done, loads the recorder and gives its entry. Otherwise NULL.
 */
wire_recorder_entry *trk_start_recording(void);

/* Says on stderr why nothing is recorded. `detail` may be NULL. */
void trk_complain(const char *what, const char *detail);

/* locate.c: the track command, as a path or a name to look up in PATH. */
const char *trk_locate_command(char buffer[PATH_MAX]);

/* spawn.c */

struct collector {
    const char *recorder; /* the path of the recorder */
    const char *address;  /* the value for TRACK_COLLECTOR */
    char text[2 * PATH_MAX];
};

bool trk_spawn_collector(const char *output, struct collector *collector);

/* restart.c */

/* Returns, with LD_PRELOAD as it was, only if the program cannot be executed again. */
void trk_restart_with(const char *recorder);
/* After such a restart, gives the process its old name. */
void trk_restore_name(void);

#endif
